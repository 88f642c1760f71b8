//! Rooms and prices per room type and night.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::api::Download;
use crate::http::{Api, Call, Date, Id, Instant, Money, Page, Reply, Text};
use crate::sheets::write::Workbook;

pub fn routes(api: &mut Api) {
    let calendar = "/v3/admin/resource/room-types/{roomTypeId}/calendar";
    api.route(Method::PUT, calendar, "stock.set_calendar", set);
    api.route(Method::GET, calendar, "stock.read_calendar", read);
    api.route(Method::GET, "/v3/admin/resource/hotels/{hotelId}/calendar", "stock.read_hotel_calendar", read_hotel);
    api.list("/v3/admin/resource/room-types/{roomTypeId}/holds", "stock.list_holds", list_holds);
    api.download("/v3/admin/resource/export/calendar", "stock.export_calendar", export);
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
    /// The room type's, and so the same on every night.
    version: String,
}

async fn read(call: Call, room_type: Id, input: ReadCalendarIn) -> Reply<Vec<CalendarNightOut>> {
    call.arg(room_type).arg(input.from).arg(input.to).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RoomTypeCalendarOut {
    room_type_id: Id,
    name: String,
    room_category: String,
    /// Only the nights that have a calendar row.
    nights: Vec<CalendarNightOut>,
    /// For a write to its calendar, or to the room type itself.
    version: String,
}

async fn read_hotel(call: Call, hotel: Id, input: ReadCalendarIn) -> Reply<Vec<RoomTypeCalendarOut>> {
    call.arg(hotel).arg(input.from).arg(input.to).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListHoldsIn {
    date: Date,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NightHoldOut {
    /// `assignment` for the desk's rows.
    holder_kind: String,
    holder_id: Id,
    rooms: i32,
    taken_at: Instant,
    order_no: Option<String>,
    /// The holder's own status.
    status: Option<String>,
    /// For the desk's rows.
    requirement_id: Option<Id>,
    /// The coordinator, for the desk's rows.
    owner_name: Option<String>,
}

async fn list_holds(call: Call, room_type: Id, input: ListHoldsIn) -> Reply<Page<NightHoldOut>> {
    call.arg(room_type).arg(input.date).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ExportCalendarIn {
    from: Date,
    to: Date,
    /// Every hotel if absent.
    hotel_id: Option<Id>,
}

/// Typed, because a year of every hotel would take far more memory as JSON values.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ExportedRange {
    hotel: String,
    city: String,
    settle_type: String,
    room_type: String,
    from: Date,
    to: Date,
    rooms: i32,
    proto_price: Option<Money>,
    settlement_price: Option<Money>,
    list_price: Option<Money>,
    stop_sell: bool,
    release_days: i32,
}

async fn export(call: Call, (): (), input: ExportCalendarIn) -> Reply<Download> {
    let name = format!("房价房量 {} {}", input.from.0, input.to.0);
    let ranges: Vec<ExportedRange> = call.arg(input.from).arg(input.to).arg(input.hotel_id).run().await?;
    Workbook::download(name, |book| book.sheet("价格表", super::rates::COLUMNS, ranges)).await
}
