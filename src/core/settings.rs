//! Business settings.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::{SettingKind, SetupState, SetupStep};
use crate::db::Fields;
use crate::http::{Api, NoInput, Text};

pub fn routes(api: &mut Api) {
    api.get::<NoInput, Vec<SettingOut>>("/v3/admin/settings", "core.list_settings");
    api.put::<SetSettingIn, ()>("/v3/admin/settings", "core.set_setting");
    api.get::<NoInput, SetupOut>("/v3/admin/setup", "ops.read_setup");
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct SettingOut {
    pub name: String,
    pub kind: SettingKind,
    pub value: String,
    pub default: String,
    pub description: String,
    pub version: String,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct SetSettingIn {
    name: Text,
    value: Text,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetupOut {
    pub left_count: i32,
    pub public_url: String,
    /// For changing a setting.
    pub version: String,
    pub steps: Vec<SetupStepOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct SetupStepOut {
    pub name: SetupStep,
    /// `DONE`, `LEFT`, or `SKIPPED` if the setting `ops.skipped_setup` names it.
    pub state: SetupState,
    /// The setting that it fills in, once it is done.
    pub value: Option<String>,
    /// What `ops.skipped_setup` becomes to skip it.
    pub skipping: String,
}
