//! Entering, revising and cancelling orders.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rooming::RoomingGuest;
use super::with_reason;
use crate::http::{Api, Call, Date, Id, Money, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, "/v3/admin/order/orders", "house.create_order", create);
    api.route(Method::POST, "/v3/admin/order/guests/preview", "house.preview_guests", preview_guests);
    let path = |rest: &str| format!("/v3/admin/order/orders/{{orderId}}{rest}");
    api.route(Method::POST, &path("/cancel"), "house.cancel_order", with_reason);
    api.previewable(&path("/revise"), "house.revise_order", revise);
    api.route(Method::POST, &path("/exception"), "house.begin_exception", with_reason);
    api.route(Method::DELETE, &path("/exception"), "house.end_exception", Call::on_id);
    api.route(Method::POST, &path("/join-group"), "house.join_group", join_group);
    api.route(Method::POST, &path("/leave-group"), "house.leave_group", Call::on_id);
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
    /// As pasted from a chat.
    Pasted(Text),
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(untagged)]
enum GuestIn {
    Name(Text),
    Details(Box<RoomingGuest>),
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateOrderOut {
    order_id: Id,
    requirement_id: Id,
    /// A warning: its first night has passed, as when the year is mistyped.
    starts_in_past: bool,
}

async fn create(call: Call, (): (), input: CreateOrderIn) -> Reply<CreateOrderOut> {
    let call = call.arg(input.order_no).arg(input.start_date).json(&input.nights).json(&input.guests);
    call.arg(input.departure_code).arg(input.remark).run().await
}

#[derive(Deserialize, ToSchema)]
struct PreviewGuestsIn {
    guests: Text,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PreviewGuestsOut {
    guests: Vec<RoomingGuest>,
    guest_count: i32,
    unnamed_count: i32,
    /// An order is refused while its text has any. Only the first are given.
    doubts: Vec<GuestDoubtOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct GuestDoubtOut {
    line: i32,
    text: String,
    message: String,
    english: String,
}

async fn preview_guests(call: Call, (): (), input: PreviewGuestsIn) -> Reply<PreviewGuestsOut> {
    call.never_stored().arg(input.guests).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReviseOrderIn {
    start_date: Date,
    nights: Vec<NightIn>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReviseOrderOut {
    /// The successor. Null in a preview.
    requirement_id: Option<Id>,
    /// Of a preview: give it to the revise.
    version: Option<String>,
    kept: Vec<RevisedRowOut>,
    /// The rows that become read-only, and hold their stock until they are removed.
    lost: Vec<RevisedRowOut>,
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RevisedRowOut {
    assignment_id: Id,
    /// Its day in the new itinerary.
    day_number: Option<i32>,
    stay_date: Date,
    order_no: String,
    hotel_name: String,
    room_type_name: String,
    room_count: i32,
    status: String,
    settlement_price: Option<Money>,
}

async fn revise(call: Call, order: Id, (input, preview): (ReviseOrderIn, bool)) -> Reply<ReviseOrderOut> {
    call.arg(order).arg(input.start_date).json(&input.nights).arg(preview).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct JoinGroupIn {
    departure_code: Text,
}

async fn join_group(call: Call, order: Id, input: JoinGroupIn) -> Reply<()> {
    call.arg(order).arg(input.departure_code).run().await
}
