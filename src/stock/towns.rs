//! Towns' other names and neighbours.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Fields;
use crate::http::{Api, Id, Text};

pub fn routes(api: &mut Api) {
    let (towns, town) = ("/v3/admin/resource/towns", "/v3/admin/resource/towns/{townId}");
    api.post::<CreateTownIn, CreateTownOut>(towns, "stock.create_town");
    api.list::<ListTownsIn, TownOut>(towns, "stock.list_towns");
    api.put::<UpdateTownIn, ()>(town, "stock.update_town");
    api.delete::<()>(town, "stock.delete_town");
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct CreateTownIn {
    name: Text,
    other_names: Option<Vec<Text>>,
    /// The towns whose hotels will do where this one has none. One that is not listed yet is added.
    neighbours: Option<Vec<Text>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateTownOut {
    town_id: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct UpdateTownIn {
    name: Option<Text>,
    other_names: Option<Vec<Text>>,
    neighbours: Option<Vec<Text>>,
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct ListTownsIn {
    /// Part of any of its names.
    keyword: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TownOut {
    pub town_id: Id,
    pub name: String,
    pub other_names: Vec<String>,
    pub neighbours: Vec<String>,
    pub version: String,
}
