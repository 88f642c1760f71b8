//! Hotels and their room types.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Id, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    let hotels = "/v3/admin/resource/hotels";
    let hotel = "/v3/admin/resource/hotels/{hotelId}";
    let room_types = "/v3/admin/resource/hotels/{hotelId}/room-types";
    api.route(Method::POST, hotels, "stock.create_hotel", create_hotel);
    api.list(hotels, "stock.list_hotels", list_hotels);
    api.route(Method::GET, hotel, "stock.read_hotel", read_hotel);
    api.route(Method::PUT, hotel, "stock.update_hotel", update_hotel);
    api.route(Method::POST, room_types, "stock.create_room_type", create_room_type);
    api.list(room_types, "stock.list_room_types", list_room_types);
    api.route(Method::PUT, "/v3/admin/resource/room-types/{roomTypeId}", "stock.update_room_type", update_room_type);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateHotelIn {
    name: Text,
    city: Text,
    /// `cash` (现付), `sign` (签单) or `company` (公司结).
    settle_type: Text,
    /// The name of a configured PMS connection.
    pms: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateHotelOut {
    hotel_id: Id,
}

async fn create_hotel(call: Call, (): (), input: CreateHotelIn) -> Reply<CreateHotelOut> {
    call.arg(input.name).arg(input.city).arg(input.settle_type).arg(input.pms).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateHotelIn {
    name: Option<Text>,
    city: Option<Text>,
    settle_type: Option<Text>,
    /// Empty to detach the hotel from its PMS.
    pms: Option<Text>,
}

async fn update_hotel(call: Call, hotel: Id, input: UpdateHotelIn) -> Reply<()> {
    call.arg(hotel).arg(input.name).arg(input.city).arg(input.settle_type).arg(input.pms).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListHotelsIn {
    /// Part of the name.
    keyword: Option<Text>,
    city: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelOut {
    hotel_id: Id,
    name: String,
    city: String,
    settle_type: String,
    pms: Option<String>,
    version: String,
}

async fn read_hotel(call: Call, hotel: Id, _: NoInput) -> Reply<HotelOut> {
    call.arg(hotel).run().await
}

async fn list_hotels(call: Call, (): (), input: ListHotelsIn) -> Reply<Page<HotelOut>> {
    call.arg(input.keyword).arg(input.city).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateRoomTypeIn {
    name: Text,
    room_category: Text,
    pms_code: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateRoomTypeOut {
    room_type_id: Id,
}

async fn create_room_type(call: Call, hotel: Id, input: CreateRoomTypeIn) -> Reply<CreateRoomTypeOut> {
    call.arg(hotel).arg(input.name).arg(input.room_category).arg(input.pms_code).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateRoomTypeIn {
    name: Option<Text>,
    room_category: Option<Text>,
    pms_code: Option<Text>,
}

async fn update_room_type(call: Call, room_type: Id, input: UpdateRoomTypeIn) -> Reply<()> {
    call.arg(room_type).arg(input.name).arg(input.room_category).arg(input.pms_code).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RoomTypeOut {
    room_type_id: Id,
    name: String,
    room_category: String,
    pms_code: Option<String>,
    version: String,
}

async fn list_room_types(call: Call, hotel: Id, _: NoInput) -> Reply<Page<RoomTypeOut>> {
    call.arg(hotel).run().await
}
