//! Groups: the orders of one departure, handled whole.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::assignments::ClearOut;
use super::finalize::{DoubtOut, finalize};
use super::inquiries::JointAnswerOut;
use super::orders::RevisedRowOut;
use super::requirements::{NightOut, RequirementOut};
use super::{by_id, inquiries, with_optional_reason, with_reason};
use crate::http::{Api, Call, Date, Id, Money, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    let path = |rest: &str| format!("/v3/admin/order/groups/{{groupId}}{rest}");
    api.route(Method::POST, "/v3/admin/order/groups", "house.create_group", create);
    api.list("/v3/admin/order/groups", "house.list_groups", list);
    api.route(Method::GET, &path(""), "house.read_group", by_id::<GroupDetailOut>);
    api.route(Method::POST, &path("/form"), "house.form_group", Call::on_id);
    api.previewable(&path("/revise"), "house.revise_group", revise);
    api.route(Method::POST, &path("/disband"), "house.disband_group", with_reason);

    api.route(Method::POST, &path("/claim"), "house.claim_group", Call::on_id);
    api.route(Method::POST, &path("/transfer"), "house.transfer_group", transfer);
    api.route(Method::POST, &path("/assignments"), "house.plan_group", plan);
    api.route(Method::DELETE, &path("/assignments"), "house.clear_group", by_id::<ClearOut>);
    api.route(Method::DELETE, &path("/left-over"), "house.clear_left_over", by_id::<ClearOut>);
    api.route(Method::POST, &path("/inquiries"), "house.ask_hotel_for_group", inquiries::ask);
    api.route(Method::GET, &path("/booking-form"), "house.read_group_booking_form", inquiries::read_booking_form);
    api.route(Method::POST, &path("/confirm"), "house.confirm_group", confirm);
    api.route(Method::POST, &path("/finalize"), "house.finalize_group", finalize::<()>);
    api.route(Method::POST, &path("/reopen"), "house.reopen_group", with_optional_reason);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateGroupIn {
    departure_code: Text,
    /// The night of the group's day 1.
    start_date: Date,
    name: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateGroupOut {
    group_id: Id,
}

async fn create(call: Call, (): (), input: CreateGroupIn) -> Reply<CreateGroupOut> {
    call.arg(input.departure_code).arg(input.start_date).arg(input.name).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListGroupsIn {
    /// `pool`, `mine` or `all` (the default).
    scope: Option<Text>,
    /// `OPEN`, `FORMED` or `DISBANDED`.
    status: Option<Text>,
    /// Part of the departure code or the name.
    keyword: Option<Text>,
    /// The earliest `startDate`.
    from: Option<Date>,
    /// The latest `startDate`.
    to: Option<Date>,
}

/// Its counts and nights leave out cancelled orders.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GroupOut {
    group_id: Id,
    departure_code: String,
    name: Option<String>,
    start_date: Date,
    status: String,
    claimer_id: Option<Id>,
    claimer_name: Option<String>,
    order_count: i64,
    finalized_count: i64,
    guest_count: i64,
    nights: Vec<NightOut>,
}

async fn list(call: Call, (): (), input: ListGroupsIn) -> Reply<Page<GroupOut>> {
    call.arg(input.scope).arg(input.status).arg(input.keyword).arg(input.from).arg(input.to).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GroupDetailOut {
    #[serde(flatten)]
    group: GroupOut,
    /// For any write to the whole group.
    version: String,
    /// Of the confirmed rows whose price is known. Null only if prices are hidden.
    total_cost: Option<Money>,
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
    /// What finalize will ask about.
    doubts: Vec<DoubtOut>,
    rooms: Vec<GroupRoomsOut>,
    members: Vec<RequirementOut>,
    hotels: Vec<GroupHotelOut>,
}

/// The orders' rows of one night and room type that have the same terms.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GroupRoomsOut {
    stay_date: Date,
    /// Left over from a revise.
    read_only: bool,
    hotel_id: Id,
    hotel_name: String,
    room_type_id: Id,
    room_type_name: String,
    room_category: String,
    status: String,
    room_count: i64,
    /// Those that a new plan counts as had: confirmed, or offered by a hotel that has too few.
    secured_count: i64,
    deduct_inventory: bool,
    settlement_price: Option<Money>,
    settle_type: String,
    inquiry_id: Option<Id>,
    repriced: bool,
    #[serde(flatten)]
    answer: JointAnswerOut,
    hold_lapsed: bool,
    reply_note: Option<String>,
    /// For `keepAssignmentIds`.
    confirmable_ids: Vec<Id>,
    /// The open orders that these rows are for.
    requirement_ids: Vec<Id>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GroupHotelOut {
    hotel_id: Id,
    hotel_name: String,
    /// The latest.
    inquiry_id: Option<Id>,
    /// In room nights.
    inquiring_count: i64,
    confirmed_count: i64,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReviseGroupIn {
    start_date: Date,
    /// A city a night, blank for a night with no room. If absent, every order only moves as far as the group does.
    cities: Option<Vec<Text>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReviseGroupOut {
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
    kept: Vec<RevisedRowOut>,
    lost: Vec<RevisedRowOut>,
    /// Of a preview: give it to the revise.
    version: Option<String>,
}

async fn revise(call: Call, group: Id, (input, preview): (ReviseGroupIn, bool)) -> Reply<ReviseGroupOut> {
    call.arg(group).arg(input.start_date).arg(input.cities).arg(preview).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TransferGroupIn {
    to_user_id: Id,
    reason: Option<Text>,
}

async fn transfer(call: Call, group: Id, input: TransferGroupIn) -> Reply<()> {
    call.arg(group).arg(input.to_user_id).arg(input.reason).run().await
}

#[derive(Deserialize, ToSchema)]
struct PlanGroupIn {
    items: Vec<GroupItemIn>,
}

/// A submit's item, for which each order gets the rooms that it lacks that night.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct GroupItemIn {
    /// 1 is the night of the group's `startDate`.
    day_number: i32,
    hotel_id: Id,
    room_type_id: Id,
    room_category: Text,
    /// Required: its absence has a code of its own, 808124.
    deduct_inventory: Option<bool>,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    settle_type: Option<Text>,
    remark: Option<Text>,
    replace_reason: Option<Text>,
    /// If absent, every order that sleeps in the hotel's city that night.
    requirement_ids: Option<Vec<Id>>,
    /// Of the rows that already have this room type, `ALL` keep their terms, or the `CONFIRMED` ones do.
    keep_rows: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PlanGroupOut {
    order_count: i32,
    row_count: i32,
    /// Orders that were left alone: finalized, rejected or in exception handling.
    skipped_order_nos: Vec<String>,
}

async fn plan(call: Call, group: Id, input: PlanGroupIn) -> Reply<PlanGroupOut> {
    call.arg(group).json(&input.items).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ConfirmGroupIn {
    day_number: Option<i32>,
    hotel_id: Option<Id>,
    /// Absent or empty keeps all.
    keep_assignment_ids: Option<Vec<Id>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ConfirmGroupOut {
    /// In rows.
    confirmed_count: i32,
}

async fn confirm(call: Call, group: Id, input: ConfirmGroupIn) -> Reply<ConfirmGroupOut> {
    call.arg(group).arg(input.day_number).arg(input.hotel_id).arg(input.keep_assignment_ids).run().await
}
