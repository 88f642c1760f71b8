//! The driver's side of a hold. The token in the link is the only credential.

use std::sync::Arc;

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, App, Date, Instant, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    let reading = ("fleet.read_link", "Show a driver the trip that a link is about.");
    let answering = ("fleet.answer_link", "Accept or decline the trip that a link is about.");
    api.open(Method::GET, "/v3/driver/holds/{token}", reading, read);
    api.open(Method::POST, "/v3/driver/holds/{token}/answer", answering, answer);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DriverTripOut {
    /// `HOLDING`, `ACCEPTED` or `DECLINED`.
    assignment_status: String,
    driver_name: String,
    plate: String,
    seats: i32,
    from: Date,
    to: Date,
    expires_at: Instant,
    company_name: Option<String>,
    /// The manager who asked.
    contact_name: Option<String>,
    contact_phone: Option<String>,
    order_no: Option<String>,
    departure_code: Option<String>,
    guest_count: Option<i32>,
    /// The order was cancelled or has new dates, and the manager has yet to act on that.
    order_changed: bool,
    /// Where the guests sleep, on the days of the hold.
    nights: Vec<DriverNightOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DriverNightOut {
    stay_date: Date,
    city: String,
}

async fn read(app: Arc<App>, token: Text, _: NoInput) -> Reply<DriverTripOut> {
    app.db.call("fleet.read_link", vec![token.into()]).await
}

#[derive(Deserialize, ToSchema)]
struct DriverAnswerIn {
    /// `ACCEPTED` or `DECLINED`.
    answer: Text,
    note: Option<Text>,
}

async fn answer(app: Arc<App>, token: Text, input: DriverAnswerIn) -> Reply<DriverTripOut> {
    app.db.call("fleet.answer_link", vec![token.into(), input.answer.into(), input.note.into()]).await
}
