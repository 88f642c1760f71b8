//! Entering and cancelling orders.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Date, Id, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, "/v3/admin/order/orders", "house.create_order", create);
    api.route(Method::POST, "/v3/admin/order/orders/{orderId}/cancel", "house.cancel_order", cancel);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateOrderIn {
    order_no: Text,
    /// The date of the first night.
    start_date: Date,
    nights: Vec<NightIn>,
    guests: Option<GuestsIn>,
    departure_code: Option<Text>,
    remark: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NightIn {
    /// Required unless `roomCount` is 0.
    city: Option<Text>,
    room_count: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(untagged)]
enum GuestsIn {
    HeadCount(i32),
    Named(Vec<GuestIn>),
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(untagged)]
enum GuestIn {
    Name(Text),
    Details { name: Text, phone: Option<Text> },
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateOrderOut {
    order_id: Id,
    requirement_id: Id,
}

async fn create(call: Call, (): (), input: CreateOrderIn) -> Reply<CreateOrderOut> {
    let call = call.arg(input.order_no).arg(input.start_date).json(&input.nights).json(&input.guests);
    call.arg(input.departure_code).arg(input.remark).run().await
}

#[derive(Deserialize, ToSchema)]
struct CancelOrderIn {
    reason: Text,
}

async fn cancel(call: Call, order: Id, input: CancelOrderIn) -> Reply<()> {
    call.arg(order).arg(input.reason).run().await
}
