//! Routes: saved lists of nights.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::{Fields, sql_value};
use crate::http::{Api, Id, Money, Text};

pub fn routes(api: &mut Api) {
    let (routes, route) = ("/v3/admin/order/routes", "/v3/admin/order/routes/{routeId}");
    api.post::<CreateRouteIn, CreateRouteOut>(routes, "house.create_route");
    api.list::<ListRoutesIn, RouteOut>(routes, "house.list_routes");
    api.put::<UpdateRouteIn, ()>(route, "house.update_route");
    api.delete::<()>(route, "house.delete_route");
}

#[derive(Default, Deserialize, Serialize, ToSchema)]
pub struct RouteNight {
    /// Blank for a night with no room.
    pub city: Option<Text>,
    pub grade: Option<i32>,
    pub budget: Option<Money>,
    pub request: Option<Text>,
}

sql_value!(Vec<RouteNight> => JSONB);

#[derive(Deserialize, ToSchema, Fields!)]
struct CreateRouteIn {
    name: Text,
    nights: Vec<RouteNight>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateRouteOut {
    route_id: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct UpdateRouteIn {
    name: Option<Text>,
    nights: Option<Vec<RouteNight>>,
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct ListRoutesIn {
    /// Part of the name.
    keyword: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouteOut {
    pub route_id: Id,
    pub name: String,
    pub nights: Vec<RouteNight>,
    pub version: String,
}
