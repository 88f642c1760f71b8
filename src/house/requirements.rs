//! Listing, searching and reading requirements, and the hotels that could take them.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::finalize::DoubtOut;
use super::{below_requirement, by_id};
use crate::http::{Api, Call, Date, Id, Instant, Money, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.list("/v3/admin/order/hotel-requirements", "house.list_requirements", list);
    api.route(Method::GET, &below_requirement(""), "house.read_requirement", by_id::<RequirementDetailOut>);
    api.route(Method::GET, &below_requirement("/candidates"), "house.list_candidates", list_candidates);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListRequirementsIn {
    /// `pool`, `mine` or `all` (the default).
    scope: Option<Text>,
    /// If absent, any but `VOIDED`.
    status: Option<Text>,
    /// Part of an order number or a guest's name, or a whole phone number or departure code.
    keyword: Option<Text>,
    /// A city of any night.
    city: Option<Text>,
    claimer_id: Option<Id>,
    /// The earliest arrival.
    from: Option<Date>,
    /// The latest arrival.
    to: Option<Date>,
    /// A hotel at which it has a live row: on `stayDate`, if that is given too.
    hotel_id: Option<Id>,
    /// Any of its nights.
    stay_date: Option<Date>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RequirementOut {
    requirement_id: Id,
    status: String,
    start_date: Date,
    claimer_id: Option<Id>,
    claimer_name: Option<String>,
    transfer_count: i32,
    reject_reason: Option<String>,
    order_id: Id,
    order_no: String,
    order_status: String,
    exception_reason: Option<String>,
    departure_code: Option<String>,
    group_id: Option<Id>,
    /// Null where the departure has no group, or a disbanded one.
    group_status: Option<String>,
    cancel_reason: Option<String>,
    guest_count: Option<i32>,
    lead_guest: Option<String>,
    remark: Option<String>,
    nights: Vec<NightOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NightOut {
    day_number: i32,
    stay_date: Date,
    city: String,
    room_count: i32,
    confirmed_count: i64,
    /// Without the rooms that the hotel refused.
    inquiring_count: i64,
    /// Confirmed rooms with no `settlementPrice`.
    unpriced_count: i64,
    /// False while this night stands in the way of finalize.
    ready: bool,
    /// False once the requirement is cancelled or voided.
    needed: bool,
    arrange: String,
}

async fn list(call: Call, (): (), input: ListRequirementsIn) -> Reply<Page<RequirementOut>> {
    let call = call.arg(input.scope).arg(input.status).arg(input.keyword).arg(input.city).arg(input.claimer_id);
    call.arg(input.from).arg(input.to).arg(input.hotel_id).arg(input.stay_date).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RequirementDetailOut {
    #[serde(flatten)]
    requirement: RequirementOut,
    /// Its successor, once it is voided; else its own id.
    current_requirement_id: Id,
    /// For any write to the order or its rows.
    version: String,
    /// What finalize will ask about.
    doubts: Vec<DoubtOut>,
    /// Of a cancelled order: the nights that had passed, and are still owed.
    slept_nights: Vec<Date>,
    /// Of the confirmed rows whose price is known. Null only if prices are hidden.
    total_cost: Option<Money>,
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
    open_task_count: i64,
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
    /// Null until the hotel has been asked about the row as it now is.
    inquiry_id: Option<Id>,
    asked_at: Option<Instant>,
    overdue: bool,
    /// Its price or settle type has changed since the hotel was asked.
    repriced: bool,
    /// `YES`, `FULL`, `PARTIAL` or `PRICE`.
    reply: Option<String>,
    /// The hotel's offer, which confirming the row accepts.
    offered_count: Option<i32>,
    offered_price: Option<Money>,
    confirmation_no: Option<String>,
    held_until: Option<Instant>,
    hold_lapsed: bool,
    reply_note: Option<String>,
    /// The same as the requirement's.
    version: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListCandidatesIn {
    /// All nights if absent.
    day_number: Option<i32>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CandidateNightOut {
    day_number: i32,
    stay_date: Date,
    city: String,
    room_count: i32,
    /// Those with enough rooms first, then the cheapest.
    candidates: Vec<CandidateOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CandidateOut {
    hotel_id: Id,
    hotel_name: String,
    settle_type: String,
    room_type_id: Id,
    room_type_name: String,
    room_category: String,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    /// How many rooms of the allotment can still be held.
    bookable: i32,
    /// False where the night has no rooms of ours at all, so that any must be asked for.
    has_allotment: bool,
    stop_sell: bool,
    /// The last day on which they can be.
    release_date: Option<Date>,
    /// The hotel's latest confirmed night, up to tonight.
    last_used_on: Option<Date>,
    /// When it last answered `FULL`.
    last_refused_at: Option<Instant>,
}

async fn list_candidates(call: Call, requirement: Id, input: ListCandidatesIn) -> Reply<Vec<CandidateNightOut>> {
    call.arg(requirement).arg(input.day_number).run().await
}
