//! The desk as a whole: nights with no bed, rooms that are not needed, to-do lists and the lead's board.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Date, Id, Instant, Money, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.list("/v3/admin/order/short-nights", "house.list_short_nights", list_short_nights);
    api.list("/v3/admin/order/surplus-rooms", "house.list_surplus_rooms", list_surplus_rooms);
    api.list("/v3/admin/order/todos", "house.list_todos", list_todos);
    api.route(Method::GET, "/v3/admin/order/board", "house.read_board", read_board);
}

#[derive(Deserialize, ToSchema)]
struct ListShortNightsIn {
    /// `mine` or `all` (the default).
    scope: Option<Text>,
    /// The last night to look at.
    to: Option<Date>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ShortNightOut {
    requirement_id: Id,
    order_no: String,
    departure_code: Option<String>,
    status: String,
    owner_id: Option<Id>,
    owner_name: Option<String>,
    day_number: i32,
    stay_date: Date,
    city: String,
    room_count: i32,
    confirmed_count: i64,
    inquiring_count: i64,
    short_count: i64,
}

async fn list_short_nights(call: Call, (): (), input: ListShortNightsIn) -> Reply<Page<ShortNightOut>> {
    call.arg(input.scope).arg(input.to).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListSurplusRoomsIn {
    /// `mine` or `all` (the default).
    scope: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SurplusRoomOut {
    /// `READ_ONLY` (left over from a revise), `EXCESS` (held or confirmed beyond the need) or `HOTEL_NOT_TOLD`.
    kind: String,
    requirement_id: Id,
    order_no: String,
    owner_id: Option<Id>,
    owner_name: Option<String>,
    stay_date: Date,
    hotel_name: String,
    room_count: i64,
    amount: Option<Money>,
    assignment_id: Id,
    task_id: Option<Id>,
}

async fn list_surplus_rooms(call: Call, (): (), input: ListSurplusRoomsIn) -> Reply<Page<SurplusRoomOut>> {
    call.arg(input.scope).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListTodosIn {
    /// `mine` (the default) or `all`.
    scope: Option<Text>,
    kind: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TodoOut {
    /// `ARRIVAL_UNCONFIRMED`, `UNASKED`, `REPLY_OVERDUE`, `REPLY_RECEIVED`, `HOLD_LAPSING`, `RELEASE_NEAR`,
    /// `TELL_HOTEL` or `READ_ONLY_ROWS`.
    kind: String,
    due_at: Instant,
    /// In a group, the first of the `orderCount` orders that this is about.
    requirement_id: Id,
    order_no: String,
    order_count: i64,
    group_id: Option<Id>,
    departure_code: Option<String>,
    /// Null in the pool.
    owner_id: Option<Id>,
    owner_name: Option<String>,
    hotel_id: Option<Id>,
    hotel_name: Option<String>,
    /// The first night concerned.
    stay_date: Date,
    /// In room nights.
    room_count: i64,
    inquiry_id: Option<Id>,
    task_id: Option<Id>,
}

async fn list_todos(call: Call, (): (), input: ListTodosIn) -> Reply<Page<TodoOut>> {
    call.arg(input.scope).arg(input.kind).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DeskBoardOut {
    pool_count: i64,
    pool_group_count: i64,
    coordinators: Vec<CoordinatorLoadOut>,
    /// The 14 nights from tonight.
    days: Vec<DeskNightOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CoordinatorLoadOut {
    user_id: Id,
    display_name: String,
    disabled: bool,
    open_count: i64,
    group_count: i64,
    arrival_unconfirmed_count: i64,
    reply_overdue_count: i64,
    task_count: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct DeskNightOut {
    stay_date: Date,
    room_count: i64,
    confirmed_count: i64,
    inquiring_count: i64,
    short_count: i64,
}

async fn read_board(call: Call, (): (), _: NoInput) -> Reply<DeskBoardOut> {
    call.run().await
}
