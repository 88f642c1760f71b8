//! Reading requirements.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::below_requirement;
use crate::http::{Api, Call, Date, Id, Money, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.list("/v3/admin/order/hotel-requirements", "house.list_requirements", list);
    api.route(Method::GET, &below_requirement(""), "house.read_requirement", read);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListRequirementsIn {
    /// `pool`, `mine` or `all` (the default).
    scope: Option<Text>,
    status: Option<Text>,
    /// Part of the order number.
    keyword: Option<Text>,
    /// A city of any night.
    city: Option<Text>,
    claimer_id: Option<Id>,
    /// The earliest arrival.
    from: Option<Date>,
    /// The latest arrival.
    to: Option<Date>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RequirementOut {
    requirement_id: Id,
    status: String,
    start_date: Date,
    claimer_id: Option<Id>,
    claimer_name: Option<String>,
    transfer_count: i32,
    order_id: Id,
    order_no: String,
    order_status: String,
    departure_code: Option<String>,
    guest_count: Option<i32>,
    remark: Option<String>,
    nights: Vec<NightOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NightOut {
    day_number: i32,
    stay_date: Date,
    city: String,
    room_count: i32,
    confirmed_count: i64,
    inquiring_count: i64,
    arrange: String,
}

async fn list(call: Call, (): (), input: ListRequirementsIn) -> Reply<Page<RequirementOut>> {
    let call = call.arg(input.scope).arg(input.status).arg(input.keyword).arg(input.city).arg(input.claimer_id);
    call.arg(input.from).arg(input.to).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
struct RequirementDetailOut {
    #[serde(flatten)]
    requirement: RequirementOut,
    guests: Vec<GuestOut>,
    /// The live rows.
    assignments: Vec<AssignmentOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct GuestOut {
    name: String,
    phone: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AssignmentOut {
    assignment_id: Id,
    arrange: String,
    status: String,
    stay_date: Date,
    read_only: bool,
    day_number: Option<i32>,
    hotel_id: Id,
    hotel_name: String,
    room_type_id: Id,
    room_type_name: String,
    room_category: String,
    room_count: i32,
    deduct_inventory: bool,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    settle_type: String,
    remark: Option<String>,
    replace_reason: Option<String>,
}

async fn read(call: Call, requirement: Id, _: NoInput) -> Reply<RequirementDetailOut> {
    call.arg(requirement).run().await
}
