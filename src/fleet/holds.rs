//! Holding a driver and a vehicle for a trip.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::{DeliveryStatus, DriverAnswer, HoldStatus, NoticeState};
use crate::db::Fields;
use crate::http::{Api, Date, Id, Instant, NoInput, Text};

pub fn routes(api: &mut Api) {
    let group = |rest: &str| format!("/admin/fleet/assignments/{{assignmentGroupId as groupId}}{rest}");
    api.post::<HoldIn, GenerationOut>("/admin/fleet/assignments/hold", "fleet.hold");
    api.post::<ReassignIn, GenerationOut>(&group("/reassign"), "fleet.reassign");
    api.post::<CancelHoldIn, ()>(&group("/cancel"), "fleet.cancel");
    api.post::<RecordCallIn, ()>(&group("/calls"), "fleet.record_call");
    api.post::<KeepDatesIn, ()>(&group("/keep-dates"), "fleet.keep_dates");
    api.post::<ChangeDatesIn, GenerationOut>(&group("/change-dates"), "fleet.change_dates");
    api.get::<NoInput, DriverHoldOut>(&group(""), "fleet.read_hold");
    api.list::<NoInput, DriverHoldStepOut>(&group("/history"), "fleet.list_history");
    api.list::<ListDriverHoldsIn, DriverHoldOut>("/admin/fleet/assignments", "fleet.list_holds");
    api.list::<ListTripOrdersIn, TripOrderOut>("/admin/fleet/orders", "fleet.list_orders");
}

#[derive(Deserialize, ToSchema, Fields!)]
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
pub struct GenerationOut {
    pub assignment_group_id: Id,
    pub notification_generation: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct ReassignIn {
    driver_id: Id,
    vehicle_id: Id,
    expires_at: Option<Instant>,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct CancelHoldIn {
    reason: Text,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct RecordCallIn {
    /// So that one driver's answer is never recorded for the next.
    #[serde(rename = "notificationGeneration")]
    generation: Id,
    /// `ACCEPTED` or `DECLINED`; absent if the driver was told and has yet to answer.
    answer: Option<DriverAnswer>,
    note: Option<Text>,
}

/// The order's dates, as the hold was read with them.
#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct KeepDatesIn {
    order_from: Date,
    order_to: Date,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct ChangeDatesIn {
    from: Date,
    /// The trip's last day, which is held too.
    to: Date,
    expires_at: Option<Instant>,
    /// The order's dates, as the hold was read with them.
    order_from: Option<Date>,
    order_to: Option<Date>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DriverHoldOut {
    pub assignment_group_id: Id,
    pub notification_generation: Id,
    pub assignment_status: HoldStatus,
    pub driver_id: Id,
    pub driver_name: String,
    pub phone: String,
    pub vehicle_id: Id,
    pub plate: String,
    pub seats: i32,
    pub from: Date,
    pub to: Date,
    pub expires_at: Instant,
    pub order_id: Option<Id>,
    pub order_no: Option<String>,
    /// The order was cancelled after the hold was made. Only a person releases the driver.
    pub order_cancelled: bool,
    /// What was said with the answer, the call or the cancellation.
    pub note: Option<String>,
    pub phoned_at: Option<Instant>,
    pub delivery_status: DeliveryStatus,
    pub can_retry: bool,
    pub sent_at: Option<Instant>,
    pub last_error: Option<String>,
    /// The trip is not over, and waits for the manager rather than for the driver.
    pub needs_attention: bool,
    /// Whether the driver knows: `PHONED`, `BY_HAND`, `PAUSED`, `GIVEN_UP`, `OLD_NUMBER`, or else `deliveryStatus`.
    pub notice_state: NoticeState,
    /// The number that the message went to, or may have.
    pub sent_to: Option<String>,
    pub told_by_hand_at: Option<Instant>,
    /// The notice has not left, and cannot until sending is resumed.
    pub notices_paused: bool,
    /// The order's dates have changed since the hold was made, or its days were kept or changed.
    pub order_moved: bool,
    /// The order's dates now.
    pub order_from: Option<Date>,
    pub order_to: Option<Date>,
    pub version: String,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct ListDriverHoldsIn {
    /// Trips that touch these days.
    from: Option<Date>,
    to: Option<Date>,
    #[serde(rename = "assignmentStatus")]
    status: Option<HoldStatus>,
    /// Part of the driver's name or phone, the plate or the order number.
    keyword: Option<Text>,
    needs_attention: Option<bool>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DriverHoldStepOut {
    pub at: Instant,
    pub actor_name: String,
    pub op_type: String,
    pub driver_name: Option<String>,
    pub plate: Option<String>,
    /// The driver's answer, or a retry's `attemptStatus`.
    pub outcome: Option<String>,
    pub note: Option<String>,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct ListTripOrdersIn {
    /// Part of the order number.
    keyword: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TripOrderOut {
    pub order_id: Id,
    pub order_no: String,
    pub from: Date,
    pub to: Date,
    pub guest_count: Option<i32>,
}
