//! Rooming lists. ID and phone numbers come out of SQL already masked for roles that do not need them.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{below_requirement, by_id};
use crate::http::{Api, Call, Date, Id, Instant, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::PUT, &below_requirement("/rooming"), "house.save_rooming", save);
    api.route(Method::GET, &below_requirement("/rooming"), "house.read_rooming", by_id::<RoomingOut>);
    api.list(&below_requirement("/rooming/replaced"), "house.list_replaced_rooming", list_replaced);
    api.route(Method::GET, "/v3/admin/order/hotels/{hotelId}/rooming", "house.read_hotel_rooming", read_for_hotel);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SaveRoomingIn {
    guests: Vec<RoomingGuest>,
    /// The size of the party, named or not. If absent, one that still lacked names keeps its size, and any other
    /// follows the list.
    guest_count: Option<i32>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct RoomingGuest {
    name: Text,
    /// `ADULT` (the default), `CHILD`, `GUIDE` or `DRIVER`.
    kind: Option<Text>,
    /// False for a child who shares a bed.
    needs_bed: Option<bool>,
    /// `MALE` or `FEMALE`.
    gender: Option<Text>,
    phone: Option<Text>,
    id_number: Option<Text>,
    family: Option<Text>,
    /// A label: guests with the same one share a room.
    room: Option<Text>,
    /// The category that the room should be of, where one is booked.
    room_category: Option<Text>,
    remark: Option<Text>,
    /// Only the nights that differ.
    nights: Option<Vec<RoomingException>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RoomingException {
    day_number: i32,
    /// If absent, the guest does not stay that night.
    room: Option<Text>,
    /// Puts the room in this booking, when the night has several.
    room_type_id: Option<Id>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct SaveRoomingOut {
    changed: bool,
}

async fn save(call: Call, requirement: Id, input: SaveRoomingIn) -> Reply<SaveRoomingOut> {
    call.arg(requirement).json(&input.guests).arg(input.guest_count).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReplacedRoomingOut {
    replaced_at: Instant,
    replaced_by_name: String,
    guest_count: Option<i32>,
    guests: Vec<RoomingGuest>,
}

async fn list_replaced(call: Call, requirement: Id, _: NoInput) -> Reply<Page<ReplacedRoomingOut>> {
    call.arg(requirement).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RoomingOut {
    order_no: String,
    version: String,
    /// Adults and children, named or not.
    guest_count: Option<i32>,
    unnamed_count: i32,
    guests: Vec<RoomingGuest>,
    nights: Vec<RoomingNightOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RoomingNightOut {
    day_number: i32,
    stay_date: Date,
    city: String,
    room_count: i32,
    confirmed_count: i64,
    /// The names of those who stay and have no room yet.
    unroomed: Vec<String>,
    rooms: Vec<PartyRoomOut>,
}

/// It has no hotel if too few rooms are confirmed.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PartyRoomOut {
    room: String,
    hotel_id: Option<Id>,
    hotel_name: Option<String>,
    room_type_id: Option<Id>,
    room_type_name: Option<String>,
    guests: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
struct HotelRoomingIn {
    from: Date,
    to: Date,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelRoomingOut {
    hotel_id: Id,
    hotel_name: String,
    from: Date,
    to: Date,
    rooms: Vec<HotelRoomOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelRoomOut {
    stay_date: Date,
    /// Null for rooms sold to a buyer, whose `orderNo` is the sale order's.
    requirement_id: Option<Id>,
    order_no: String,
    departure_code: Option<String>,
    room_type_name: String,
    confirmation_no: Option<String>,
    /// Null for a booking's rooms that nobody has been put in, and for the guests who are in none yet.
    room: Option<String>,
    /// 0 for guests beyond the rooms confirmed.
    room_count: i32,
    guests: Vec<HotelGuestOut>,
    /// Further guests, whose names are not known.
    unnamed_count: i32,
    /// The order has several hotels that night, and these guests are on another's list too.
    hotel_undecided: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelGuestOut {
    /// Null for a buyer who gave none.
    name: Option<String>,
    kind: String,
    needs_bed: bool,
    gender: Option<String>,
    phone: Option<String>,
    id_number: Option<String>,
    family: Option<String>,
    remark: Option<String>,
}

async fn read_for_hotel(call: Call, hotel: Id, input: HotelRoomingIn) -> Reply<HotelRoomingOut> {
    call.arg(hotel).arg(input.from).arg(input.to).run().await
}
