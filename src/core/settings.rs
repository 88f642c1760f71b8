//! Business settings.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::GET, "/v3/admin/settings", "core.list_settings", list);
    api.route(Method::PUT, "/v3/admin/settings", "core.set_setting", set);
    api.route(Method::GET, "/v3/admin/setup", "ops.read_setup", read_setup);
}

#[derive(Deserialize, Serialize, ToSchema)]
struct SettingOut {
    name: String,
    kind: String,
    value: String,
    default: String,
    description: String,
    version: String,
}

async fn list(call: Call, (): (), _: NoInput) -> Reply<Vec<SettingOut>> {
    call.run().await
}

#[derive(Deserialize, ToSchema)]
struct SetSettingIn {
    name: Text,
    value: Text,
}

async fn set(call: Call, (): (), input: SetSettingIn) -> Reply<()> {
    call.arg(input.name).arg(input.value).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetupOut {
    left_count: i32,
    steps: Vec<SetupStepOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct SetupStepOut {
    name: String,
    /// `DONE`, `LEFT`, or `SKIPPED` if the setting `ops.skipped_setup` names it.
    state: String,
}

async fn read_setup(call: Call, (): (), _: NoInput) -> Reply<SetupOut> {
    call.run().await
}
