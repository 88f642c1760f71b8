//! Rooms and prices per room type and night.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Date, Id, Money, Reply, Text};

pub fn routes(api: &mut Api) {
    let calendar = "/v3/admin/resource/room-types/{roomTypeId}/calendar";
    api.route(Method::PUT, calendar, "stock.set_calendar", set);
    api.route(Method::GET, calendar, "stock.read_calendar", read);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetCalendarIn {
    from: Date,
    /// Included.
    to: Date,
    /// 1 (Monday) to 7; every day if absent.
    weekdays: Option<Vec<i32>>,
    total: Option<i32>,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    list_price: Option<Money>,
    stop_sell: Option<bool>,
    /// A night fewer than this many days away takes no new hold.
    release_days: Option<i32>,
    /// Prices to make unknown again: `protoPrice`, `settlementPrice`, `listPrice`.
    unset: Option<Vec<Text>>,
}

async fn set(call: Call, room_type: Id, input: SetCalendarIn) -> Reply<()> {
    let call = call.arg(room_type).arg(input.from).arg(input.to).arg(input.weekdays).arg(input.total);
    let call = call.arg(input.proto_price).arg(input.settlement_price).arg(input.list_price);
    call.arg(input.stop_sell).arg(input.release_days).arg(input.unset).run().await
}

#[derive(Deserialize, ToSchema)]
struct ReadCalendarIn {
    from: Date,
    to: Date,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CalendarNightOut {
    date: Date,
    total: i32,
    held: i32,
    /// `total` less `held`.
    available: i32,
    /// `available`, or 0 on stop-sell and within the release days.
    bookable: i32,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    list_price: Option<Money>,
    stop_sell: bool,
    release_days: i32,
}

async fn read(call: Call, room_type: Id, input: ReadCalendarIn) -> Reply<Vec<CalendarNightOut>> {
    call.arg(room_type).arg(input.from).arg(input.to).run().await
}
