//! Holding a driver and a vehicle for a trip.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Date, Id, Instant, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    let group = |rest: &str| format!("/admin/fleet/assignments/{{assignmentGroupId}}{rest}");
    api.route(Method::POST, "/admin/fleet/assignments/hold", "fleet.hold", hold);
    api.route(Method::POST, &group("/reassign"), "fleet.reassign", reassign);
    api.route(Method::POST, &group("/cancel"), "fleet.cancel", cancel);
    api.route(Method::POST, &group("/calls"), "fleet.record_call", record_call);
    api.route(Method::POST, &group("/keep-dates"), "fleet.keep_dates", keep_dates);
    api.route(Method::GET, &group(""), "fleet.read_hold", read_hold);
    api.list(&group("/history"), "fleet.list_history", list_history);
    api.list("/admin/fleet/assignments", "fleet.list_holds", list_holds);
    api.list("/admin/fleet/orders", "fleet.list_orders", list_orders);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HoldIn {
    driver_id: Id,
    vehicle_id: Id,
    from: Date,
    /// The trip's last day, which is held too.
    to: Date,
    order_id: Option<Id>,
    /// When the hold lapses unanswered. If absent, after the setting `fleet.hold_lifetime`.
    expires_at: Option<Instant>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GenerationOut {
    assignment_group_id: Id,
    notification_generation: Id,
}

async fn hold(call: Call, (): (), input: HoldIn) -> Reply<GenerationOut> {
    let HoldIn { driver_id, vehicle_id, from, to, order_id, expires_at } = input;
    call.arg(driver_id).arg(vehicle_id).arg(from).arg(to).arg(order_id).arg(expires_at).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReassignIn {
    driver_id: Id,
    vehicle_id: Id,
    expires_at: Option<Instant>,
}

async fn reassign(call: Call, group: Id, input: ReassignIn) -> Reply<GenerationOut> {
    call.arg(group).arg(input.driver_id).arg(input.vehicle_id).arg(input.expires_at).run().await
}

#[derive(Deserialize, ToSchema)]
struct CancelHoldIn {
    reason: Text,
}

async fn cancel(call: Call, group: Id, input: CancelHoldIn) -> Reply<()> {
    call.arg(group).arg(input.reason).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RecordCallIn {
    /// So that one driver's answer is never recorded for the next.
    notification_generation: Id,
    /// `ACCEPTED` or `DECLINED`; absent if the driver was told and has yet to answer.
    answer: Option<Text>,
    note: Option<Text>,
}

async fn record_call(call: Call, group: Id, input: RecordCallIn) -> Reply<()> {
    call.arg(group).arg(input.notification_generation).arg(input.answer).arg(input.note).run().await
}

/// The order's dates, as the hold was read with them.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct KeepDatesIn {
    order_from: Date,
    order_to: Date,
}

async fn keep_dates(call: Call, group: Id, input: KeepDatesIn) -> Reply<()> {
    call.arg(group).arg(input.order_from).arg(input.order_to).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DriverHoldOut {
    assignment_group_id: Id,
    notification_generation: Id,
    /// `HOLDING`, `ACCEPTED`, `DECLINED`, `EXPIRED` or `CANCELLED`.
    assignment_status: String,
    driver_id: Id,
    driver_name: String,
    phone: String,
    vehicle_id: Id,
    plate: String,
    seats: i32,
    from: Date,
    to: Date,
    expires_at: Instant,
    order_id: Option<Id>,
    order_no: Option<String>,
    /// The order was cancelled after the hold was made. Only a person releases the driver.
    order_cancelled: bool,
    /// What was said with the answer, the call or the cancellation.
    note: Option<String>,
    phoned_at: Option<Instant>,
    delivery_status: String,
    can_retry: bool,
    sent_at: Option<Instant>,
    last_error: Option<String>,
    /// The trip is not over, and waits for the manager rather than for the driver.
    needs_attention: bool,
    /// Whether the driver knows: `PHONED`, `BY_HAND`, `PAUSED`, `GIVEN_UP`, `OLD_NUMBER`, or else `deliveryStatus`.
    notice_state: String,
    /// The number that the message went to, or may have.
    sent_to: Option<String>,
    told_by_hand_at: Option<Instant>,
    /// The notice has not left, and cannot until sending is resumed.
    notices_paused: bool,
    /// The order's dates have changed since the hold was made, or its days were kept.
    order_moved: bool,
    /// The order's dates now.
    order_from: Option<Date>,
    order_to: Option<Date>,
    version: String,
}

async fn read_hold(call: Call, group: Id, _: NoInput) -> Reply<DriverHoldOut> {
    call.arg(group).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListDriverHoldsIn {
    /// Trips that touch these days.
    from: Option<Date>,
    to: Option<Date>,
    assignment_status: Option<Text>,
    /// Part of the driver's name or phone, the plate or the order number.
    keyword: Option<Text>,
    needs_attention: Option<bool>,
}

async fn list_holds(call: Call, (): (), input: ListDriverHoldsIn) -> Reply<Page<DriverHoldOut>> {
    let ListDriverHoldsIn { from, to, assignment_status, keyword, needs_attention } = input;
    call.arg(from).arg(to).arg(assignment_status).arg(keyword).arg(needs_attention).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DriverHoldStepOut {
    at: Instant,
    actor_name: String,
    op_type: String,
    driver_name: Option<String>,
    plate: Option<String>,
    /// The driver's answer, or a retry's `attemptStatus`.
    outcome: Option<String>,
    note: Option<String>,
}

async fn list_history(call: Call, group: Id, _: NoInput) -> Reply<Page<DriverHoldStepOut>> {
    call.arg(group).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListTripOrdersIn {
    /// Part of the order number.
    keyword: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TripOrderOut {
    order_id: Id,
    order_no: String,
    from: Date,
    to: Date,
    guest_count: Option<i32>,
}

async fn list_orders(call: Call, (): (), input: ListTripOrdersIn) -> Reply<Page<TripOrderOut>> {
    call.arg(input.keyword).run().await
}
