//! Merging a duplicate hotel into another.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Fields;
use crate::http::{Api, Id, Money};

pub fn routes(api: &mut Api) {
    api.post::<MergeHotelIn, MergeHotelOut>("/v3/admin/resource/hotels/{hotelId}/merge", "house.merge_hotel")
        .previewable();
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct MergeHotelIn {
    /// The hotel that stays. The one in the path goes.
    into_hotel_id: Id,
}

/// What moves to the hotel that stays.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MergeHotelOut {
    hotel_name: String,
    into_hotel_id: Id,
    into_hotel_name: String,
    room_types: Vec<MergedRoomTypeOut>,
    /// The desk's orders with live rows.
    order_count: i64,
    /// Of live rows and of sold rooms, past and to come.
    room_nights: i64,
    open_inquiry_count: i64,
    open_task_count: i64,
    /// The total of all its statements.
    owed_amount: Money,
    /// Of both hotels, for the merge that follows a preview.
    version: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MergedRoomTypeOut {
    room_type_id: Id,
    name: String,
    /// It has a number where the hotel that stays has that name already.
    new_name: String,
    active: bool,
    /// Its totals from tonight on.
    allotted_room_nights: i64,
}
