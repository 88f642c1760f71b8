//! Hotels' profiles, towns, retiring and merging.

mod guide_sheet;
mod merge;
mod profiles;
mod retired;
mod towns;

use serde_json::{Value, json};

use super::support::pick;
use crate::support::desk::{Desk, Requirement, Room, with};
use crate::support::{Answer, id};

const HOTELS: &str = "/v3/admin/resource/hotels";
const TOWNS: &str = "/v3/admin/resource/towns";

/// Two rooms that take none of our stock.
pub fn on_request(room: Room, day: i32) -> Value {
    with(room.on(day, 2), json!({"deductInventory": false, "settlementPrice": 200}))
}

impl Desk {
    /// With one room type, 标间, and no calendar.
    pub async fn add_hotel(&self, name: &str, city: &str, fields: Value) -> Room {
        let room_types = json!([{"name": "标间", "roomCategory": "标间"}]);
        let usual = json!({"name": name, "city": city, "settleType": "sign", "roomTypes": room_types});
        let added = self.owner.post(HOTELS, with(usual, fields)).await.ok();
        Room { hotel: id(&added["hotelId"]), room_type: id(&added["roomTypeIds"][0]) }
    }

    pub fn merge(&self, duplicate: Room, kept: Room, fields: Value) -> impl Future<Output = Answer> + use<> {
        self.owner
            .post(&format!("{HOTELS}/{}/merge", duplicate.hotel), with(json!({"intoHotelId": kept.hotel}), fields))
    }

    async fn hotel(&self, room: Room) -> Value {
        self.owner.get(&format!("{HOTELS}/{}", room.hotel)).await.ok()
    }

    async fn edit_hotel(&self, room: Room, fields: Value) -> Answer {
        self.owner.put(&format!("{HOTELS}/{}", room.hotel), fields).await
    }

    async fn edit_room_type(&self, room: Room, fields: Value) -> Answer {
        self.owner.put(&format!("/v3/admin/resource/room-types/{}", room.room_type), fields).await
    }

    async fn hotels_found(&self, query: &str) -> Value {
        pick(&self.owner.get(&format!("{HOTELS}?{query}")).await.ok(), "name")
    }
}

impl Requirement {
    /// These fields of each of the first night's candidates.
    async fn candidates(&self, fields: &str) -> Value {
        pick(&self.get("/candidates").await.ok()[0]["candidates"], fields)
    }
}
