//! What an order or one of its nights wants.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::{Fields, sql_value};
use crate::house::choices::{OrderTerm, Want};
use crate::http::{Api, Money, Text};

pub fn routes(api: &mut Api) {
    api.put::<UpdateOrderIn, ()>("/v3/admin/order/orders/{orderId}", "house.update_order");
    api.put::<UpdateNightIn, ()>("/v3/admin/order/orders/{orderId}/nights/{dayNumber}", "house.update_night");
}

#[derive(Clone, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomsOfCategory {
    pub room_category: Text,
    pub room_count: i32,
}

/// A mix of rooms, which adds up to a night's `roomCount`.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(untagged)]
pub enum RoomsIn {
    Listed(Vec<RoomsOfCategory>),
    /// Such as `2标1大`.
    Shorthand(Text),
}

sql_value!(RoomsIn => JSONB);

/// A night has only its own: where it has none, its order's count.
#[derive(Clone, Deserialize, Serialize, ToSchema)]
pub struct WantsOut {
    pub grade: Option<i32>,
    /// For one room and night.
    pub budget: Option<Money>,
    pub rooms: Option<Vec<RoomsOfCategory>>,
    /// For the hotel.
    pub request: Option<String>,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct UpdateOrderIn {
    grade: Option<i32>,
    budget: Option<Money>,
    rooms: Option<RoomsIn>,
    request: Option<Text>,
    selling_price: Option<Money>,
    remark: Option<Text>,
    unset: Option<Vec<OrderTerm>>,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct UpdateNightIn {
    grade: Option<i32>,
    budget: Option<Money>,
    rooms: Option<RoomsIn>,
    request: Option<Text>,
    unset: Option<Vec<Want>>,
}
