//! Rooming lists. ID and phone numbers come out of SQL already masked for roles that do not need them.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::{Fields, sql_value};
use crate::house::below_requirement;
use crate::house::choices::{Gender, GuestKind};
use crate::http::{Api, Date, Id, Instant, NoInput, Text};

pub fn routes(api: &mut Api) {
    let of_hotel = "/v3/admin/order/hotels/{hotelId}/rooming";
    api.put::<SaveRoomingIn, SaveRoomingOut>(&below_requirement("/rooming"), "house.save_rooming");
    api.get::<NoInput, RoomingOut>(&below_requirement("/rooming"), "house.read_rooming");
    api.list::<NoInput, ReplacedRoomingOut>(&below_requirement("/rooming/replaced"), "house.list_replaced_rooming");
    api.get::<HotelRoomingIn, HotelRoomingOut>(of_hotel, "house.read_hotel_rooming");
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct SaveRoomingIn {
    guests: Vec<RoomingGuest>,
    /// The size of the party, named or not. If absent, one that still lacked names keeps its size, and any other
    /// follows the list.
    guest_count: Option<i32>,
}

#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomingGuest {
    pub name: Text,
    /// `ADULT` (the default), `CHILD`, `GUIDE` or `DRIVER`.
    pub kind: Option<GuestKind>,
    /// False for a child who shares a bed.
    pub needs_bed: Option<bool>,
    pub gender: Option<Gender>,
    pub phone: Option<Text>,
    pub id_number: Option<Text>,
    pub family: Option<Text>,
    /// A label: guests with the same one share a room.
    pub room: Option<Text>,
    /// The category that the room should be of, where one is booked.
    pub room_category: Option<Text>,
    pub remark: Option<Text>,
    /// Only the nights that differ.
    pub nights: Option<Vec<RoomingException>>,
}

sql_value!(Vec<RoomingGuest> => JSONB);

#[derive(Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomingException {
    pub day_number: i32,
    /// If absent, the guest does not stay that night.
    pub room: Option<Text>,
    /// Puts the room in this booking, when the night has several.
    pub room_type_id: Option<Id>,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct SaveRoomingOut {
    pub changed: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplacedRoomingOut {
    pub replaced_at: Instant,
    pub replaced_by_name: String,
    pub guest_count: Option<i32>,
    pub guests: Vec<RoomingGuest>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomingOut {
    pub order_no: String,
    pub version: String,
    /// Adults and children, named or not.
    pub guest_count: Option<i32>,
    pub unnamed_count: i32,
    pub guests: Vec<RoomingGuest>,
    pub nights: Vec<RoomingNightOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomingNightOut {
    pub day_number: i32,
    pub stay_date: Date,
    pub city: String,
    pub room_count: i32,
    pub confirmed_count: i64,
    /// The names of those who stay and have no room yet.
    pub unroomed: Vec<String>,
    pub rooms: Vec<PartyRoomOut>,
}

/// It has no hotel if too few rooms are confirmed.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PartyRoomOut {
    pub room: String,
    pub hotel_id: Option<Id>,
    pub hotel_name: Option<String>,
    pub room_type_id: Option<Id>,
    pub room_type_name: Option<String>,
    pub guests: Vec<String>,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct HotelRoomingIn {
    from: Date,
    to: Date,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HotelRoomingOut {
    pub hotel_id: Id,
    pub hotel_name: String,
    pub from: Date,
    pub to: Date,
    pub rooms: Vec<HotelRoomOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HotelRoomOut {
    pub stay_date: Date,
    /// Null for rooms sold to a buyer, whose `orderNo` is the sale order's.
    pub requirement_id: Option<Id>,
    pub order_no: String,
    pub departure_code: Option<String>,
    pub room_type_name: String,
    pub confirmation_no: Option<String>,
    /// Null for a booking's rooms that nobody has been put in, and for the guests who are in none yet.
    pub room: Option<String>,
    /// 0 for guests beyond the rooms confirmed.
    pub room_count: i32,
    pub guests: Vec<HotelGuestOut>,
    /// Further guests, whose names are not known.
    pub unnamed_count: i32,
    /// The order has several hotels that night, and these guests are on another's list too.
    pub hotel_undecided: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HotelGuestOut {
    /// Null for a buyer who gave none.
    pub name: Option<String>,
    pub kind: GuestKind,
    pub needs_bed: bool,
    pub gender: Option<Gender>,
    pub phone: Option<String>,
    pub id_number: Option<String>,
    pub family: Option<String>,
    /// The label and the wish that the order's list has for the guest.
    pub room: Option<String>,
    pub room_category: Option<String>,
    pub remark: Option<String>,
}
