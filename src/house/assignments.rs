//! The five paths that write a requirement's rows, and the two that name a row alone.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::below_requirement;
use crate::http::{Api, Call, Id, Money, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    let path = |rest: &str| below_requirement(&format!("/assignments{rest}"));
    api.route(Method::POST, &path(""), "house.submit", submit);
    api.route(Method::POST, &path("/days/{dayNumber}/confirm"), "house.confirm_day", confirm_day);
    api.route(Method::PUT, &path("/{assignmentId}/placement"), "house.update_placement", update_placement);
    api.route(Method::DELETE, &path(""), "house.clear", clear);
    api.route(Method::DELETE, &path("/days/{dayNumber}"), "house.clear_day", clear_day);

    let row = "/v3/admin/order/assignments/{assignmentId}";
    api.route(Method::PUT, row, "house.update_assignment", update);
    api.route(Method::DELETE, row, "house.delete_assignment", Call::on_id);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ItemIn {
    /// 1 is the night of the order's `startDate`.
    day_number: i32,
    hotel_id: Id,
    room_type_id: Id,
    room_category: Text,
    room_count: i32,
    /// Required: its absence has a code of its own, 808124.
    deduct_inventory: Option<bool>,
    /// That night's calendar price if absent.
    proto_price: Option<Money>,
    /// If absent, the one that the hotel has agreed, else the calendar's, else the row's `protoPrice`.
    settlement_price: Option<Money>,
    /// The hotel's if absent.
    settle_type: Option<Text>,
    remark: Option<Text>,
    /// On a submit, also replaces that day's confirmed rows.
    replace_reason: Option<Text>,
    sync_protocol_price: Option<bool>,
    sync_settlement_price: Option<bool>,
    sync_settle_type: Option<bool>,
    /// The `version` of the room type's calendar, as read. It guards the prices that the sync flags overwrite.
    calendar_version: Option<Text>,
    /// The hotel's `version`, as read. It guards the settle type that `syncSettleType` overwrites.
    hotel_version: Option<Text>,
}

#[derive(Deserialize, ToSchema)]
struct SubmitIn {
    items: Vec<ItemIn>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SubmitOut {
    success_count: i32,
    /// Always 0: a submit is all or nothing.
    fail_count: i32,
    items: Vec<SubmittedItemOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SubmittedItemOut {
    day_number: i32,
    assignment_id: Id,
    arrange: String,
    deduct_inventory: bool,
}

async fn submit(call: Call, requirement: Id, input: SubmitIn) -> Reply<SubmitOut> {
    call.subject(requirement).json(&input.items).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ConfirmDayIn {
    /// Absent or empty keeps all.
    keep_assignment_ids: Option<Vec<Id>>,
}

async fn confirm_day(call: Call, (requirement, day): (Id, i32), input: ConfirmDayIn) -> Reply<()> {
    call.subject(requirement).arg(day).arg(input.keep_assignment_ids).run().await
}

async fn update_placement(call: Call, (requirement, assignment): (Id, Id), item: ItemIn) -> Reply<()> {
    call.subject(requirement).arg(assignment).json(&item).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClearOut {
    cleared_count: i32,
}

async fn clear(call: Call, requirement: Id, _: NoInput) -> Reply<ClearOut> {
    call.subject(requirement).run().await
}

async fn clear_day(call: Call, (requirement, day): (Id, i32), _: NoInput) -> Reply<ClearOut> {
    call.subject(requirement).arg(day).run().await
}

/// What is left out stays. If the night or the room type changes, absent prices are read again.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AssignmentChangesIn {
    day_number: Option<i32>,
    hotel_id: Option<Id>,
    room_type_id: Option<Id>,
    room_category: Option<Text>,
    room_count: Option<i32>,
    deduct_inventory: Option<bool>,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    settle_type: Option<Text>,
    remark: Option<Text>,
    confirmation_no: Option<Text>,
    sync_protocol_price: Option<bool>,
    sync_settlement_price: Option<bool>,
    sync_settle_type: Option<bool>,
    /// The `version` of the room type's calendar, as read. It guards the prices that the sync flags overwrite.
    calendar_version: Option<Text>,
    /// The hotel's `version`, as read. It guards the settle type that `syncSettleType` overwrites.
    hotel_version: Option<Text>,
}

async fn update(call: Call, assignment: Id, changes: AssignmentChangesIn) -> Reply<()> {
    call.arg(assignment).json(&changes).run().await
}
