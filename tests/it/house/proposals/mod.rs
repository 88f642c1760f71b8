//! Proposals: choosing, accepting, and both against a brute-force model.

mod accepting;
mod choosing;
mod model;

use serde_json::{Value, json};

use super::support::{O, nights};
use crate::support::desk::{Desk, Requirement, Room, with};
use crate::support::{Answer, Caller, id};

const TOWN: &str = "示例镇";

/// A hotel with one room type, a twin, which has these rooms at this price on days 1 to 3.
async fn hotel(desk: &Desk, name: &str, city: &str, grade: i32, price: i32, rooms: i32) -> Room {
    let hotels = "/v3/admin/resource/hotels";
    let made = desk.admin.post(hotels, json!({"name": name, "city": city, "settleType": "sign"})).await.ok();
    let (hotel, twin) = (id(&made["hotelId"]), json!({"name": "标间", "roomCategory": "标间"}));
    let room_type = id(&desk.admin.post(&format!("{hotels}/{hotel}/room-types"), twin).await.ok()["roomTypeId"]);
    let room = Room { hotel, room_type };
    let calendar = json!({"from": desk.date(1), "to": desk.date(3), "total": rooms, "settlementPrice": price});
    desk.admin.put(&room.calendar_path(), calendar).await.ok();
    change_hotel(desk, room, &format!("grade = {grade}")).await;
    room
}

async fn change_hotel(desk: &Desk, room: Room, columns: &str) {
    desk.sql.corrupt(&format!("update stock.hotel set {columns} where id = {}", room.hotel)).await;
}

/// A claimed order for two rooms in the town.
async fn order(desk: &Desk, night_count: usize, wants: Value) -> Requirement {
    let order = desk.enter(with(json!({"nights": nights(&vec![TOWN; night_count], 2)}), wants)).await;
    order.claim().await.ok();
    order
}

async fn proposal(order: &Requirement) -> Value {
    order.get("/proposal").await.ok()
}

async fn proposals(desk: &Desk, orders: &[&Requirement]) -> Value {
    let ids: Vec<i64> = orders.iter().map(|order| order.id).collect();
    desk.owner.post(&format!("{O}/proposals"), json!({"requirementIds": ids})).await.ok()
}

fn accept(caller: &Caller, proposals: Value) -> impl Future<Output = Answer> + use<> {
    caller.post(&format!("{O}/proposals/accept"), json!({"proposals": proposals}))
}

/// Each stay as `hotel×nights`, with `?` for one on request and `-` for no hotel.
fn outline(proposal: &Value) -> String {
    let said = proposal["stays"].as_array().unwrap().iter().map(|stay| {
        let asked = if stay["choice"]["onRequest"] == true { "?" } else { "" };
        format!("{}{asked}×{}", stay["choice"]["hotelName"].as_str().unwrap_or("-"), stay["nightCount"])
    });
    said.collect::<Vec<_>>().join(" ")
}

fn outlines(proposals: &Value) -> Vec<String> {
    proposals["records"].as_array().unwrap().iter().map(outline).collect()
}

fn amount(money: &Value) -> f64 {
    money.as_f64().unwrap()
}
