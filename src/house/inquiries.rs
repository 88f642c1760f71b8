//! Asking a hotel, and its answer: from the coordinator, or through the link, whose token is the only credential.

use std::sync::Arc;

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{below_requirement, by_id};
use crate::db::{Arg, Statement};
use crate::http::{Api, App, Call, Date, Id, Instant, Money, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &below_requirement("/inquiries"), "house.ask_hotel", ask);
    api.route(Method::GET, &below_requirement("/booking-form"), "house.read_booking_form", read_booking_form);
    api.route(Method::GET, "/v3/admin/order/inquiries/{inquiryId}", "house.read_inquiry", by_id::<InquiryOut>);
    api.route(Method::POST, "/v3/admin/order/inquiries/{inquiryId}/reply", "house.record_reply", record_reply);

    let reading = ("house.read_inquiry_link", "Show a hotel the request that a link is about.");
    let answering = ("house.answer_inquiry_link", "Answer the request that a hotel's link is about.");
    api.open(Method::GET, "/v3/hotel/inquiries/{token}", reading, read_link);
    api.open(Method::POST, "/v3/hotel/inquiries/{token}/reply", answering, answer_link);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HotelChoiceIn {
    hotel_id: Id,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct InquiryOut {
    inquiry_id: Id,
    hotel_id: Id,
    /// Ready to paste into a chat.
    text: String,
    /// Null once it has expired, and for a role that may only read.
    link: Option<String>,
    /// `core.public_url` is a loopback or private address, so the hotel cannot open the link.
    link_is_local: bool,
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
    #[serde(flatten)]
    request: HotelRequestOut,
}

/// All that a hotel's link shows.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelRequestOut {
    /// The order number, or a group's departure code.
    reference: String,
    /// Give it with the answer.
    version: String,
    hotel_name: String,
    coordinator_name: String,
    asked_at: Instant,
    due_at: Instant,
    link_expires_at: Instant,
    stays: Vec<StayOut>,
    nights: Vec<AskedNightOut>,
}

/// Consecutive nights of the same rooms on the same terms.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StayOut {
    room_type_name: String,
    check_in: Date,
    check_out: Date,
    nights: i32,
    room_count: i64,
    /// What we owe the hotel for one room and night.
    price: Option<Money>,
    settle_type: String,
    confirmation_no: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AskedNightOut {
    stay_date: Date,
    room_type_id: Id,
    room_type_name: String,
    room_count: i64,
    price: Option<Money>,
    confirmed: bool,
    /// Some of these rooms have no confirmation number yet.
    lacks_number: bool,
    #[serde(flatten)]
    answer: JointAnswerOut,
}

/// The answers about one night's rooms of one type, taken together.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct JointAnswerOut {
    reply: Option<String>,
    offered_count: Option<i64>,
    offered_price: Option<Money>,
    confirmation_no: Option<String>,
    held_until: Option<Instant>,
}

pub async fn ask(call: Call, id: Id, input: HotelChoiceIn) -> Reply<InquiryOut> {
    call.never_stored().arg(id).arg(input.hotel_id).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BookingFormOut {
    reference: String,
    hotel_name: String,
    city: String,
    coordinator_name: String,
    stays: Vec<StayOut>,
    room_nights: i64,
    /// Null if any price is unknown.
    amount: Option<Money>,
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
    guests: Vec<String>,
    /// Further guests, whose names are not known.
    unnamed_count: i32,
}

pub async fn read_booking_form(call: Call, id: Id, input: HotelChoiceIn) -> Reply<BookingFormOut> {
    call.arg(id).arg(input.hotel_id).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelAnswerIn {
    /// `YES`, `FULL`, `PARTIAL` (only `roomCount` rooms a night) or `PRICE` (at `price`).
    reply: Text,
    room_count: Option<i32>,
    price: Option<Money>,
    confirmation_no: Option<Text>,
    held_until: Option<Instant>,
    note: Option<Text>,
    /// The nights that the answer is about; all if absent.
    stay_dates: Option<Vec<Date>>,
    /// The room type that it is about; all if absent.
    room_type_id: Option<Id>,
    /// As the request was read with. If its terms have changed since, the answer is 100003.
    version: Option<Text>,
}

async fn record_reply(call: Call, inquiry: Id, answer: HotelAnswerIn) -> Reply<()> {
    call.arg(inquiry).json(&HotelAnswerIn { version: None, ..answer }).run().await
}

async fn read_link(app: Arc<App>, token: Text, _: NoInput) -> Reply<HotelRequestOut> {
    app.db.call("house.read_inquiry_link", vec![token.into()]).await
}

/// It waits for locks in the same queues as staff do, so that one link cannot take up the pool.
async fn answer_link(app: Arc<App>, token: Text, mut answer: HotelAnswerIn) -> Reply<HotelRequestOut> {
    let sql = "select house.answer_inquiry_link($2, $3, $4)::text from core.note_waited($1)";
    let version = answer.version.take();
    let args = vec![None::<i32>.into(), token.into(), Arg::json(&answer), version.into()];
    app.db.request(Statement::new(sql, args)).await
}
