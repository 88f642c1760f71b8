//! Hotels and their room types.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::SettleType;
use crate::db::Fields;
use crate::http::{Api, Id, NoInput, Text};

pub fn routes(api: &mut Api) {
    let hotels = "/v3/admin/resource/hotels";
    let hotel = "/v3/admin/resource/hotels/{hotelId}";
    let room_types = "/v3/admin/resource/hotels/{hotelId}/room-types";
    api.post::<CreateHotelIn, CreateHotelOut>(hotels, "stock.create_hotel");
    api.list::<ListHotelsIn, HotelOut>(hotels, "stock.list_hotels");
    api.get::<NoInput, HotelOut>(hotel, "stock.read_hotel");
    api.put::<UpdateHotelIn, ()>(hotel, "stock.update_hotel");
    api.post::<CreateRoomTypeIn, CreateRoomTypeOut>(room_types, "stock.create_room_type");
    api.list::<NoInput, RoomTypeOut>(room_types, "stock.list_room_types");
    api.put::<UpdateRoomTypeIn, ()>("/v3/admin/resource/room-types/{roomTypeId}", "stock.update_room_type");
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct CreateHotelIn {
    name: Text,
    city: Text,
    /// `cash` (现付), `sign` (签单) or `company` (公司结).
    settle_type: SettleType,
    /// The name of a configured PMS connection.
    pms: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateHotelOut {
    pub hotel_id: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct UpdateHotelIn {
    name: Option<Text>,
    city: Option<Text>,
    settle_type: Option<SettleType>,
    /// Empty to detach the hotel from its PMS.
    pms: Option<Text>,
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct ListHotelsIn {
    /// Part of the name.
    keyword: Option<Text>,
    city: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HotelOut {
    pub hotel_id: Id,
    pub name: String,
    pub city: String,
    pub settle_type: SettleType,
    pub pms: Option<String>,
    pub version: String,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct CreateRoomTypeIn {
    name: Text,
    room_category: Text,
    pms_code: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateRoomTypeOut {
    pub room_type_id: Id,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct UpdateRoomTypeIn {
    name: Option<Text>,
    room_category: Option<Text>,
    pms_code: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoomTypeOut {
    pub room_type_id: Id,
    pub name: String,
    pub room_category: String,
    pub pms_code: Option<String>,
    pub version: String,
}
