//! What a guest and a guide are told of each hotel.

use serde_json::json;

use crate::house::support::{Group, pick};
use crate::support::desk::{Desk, INN, TWIN};

const STAY: &str = "hotelName roomCount address phone breakfast paysCash cashAmount";

async fn described_desk() -> Desk {
    let desk = Desk::start().await;
    desk.edit_hotel(INN, json!({"address": "示例路", "phone": "0000", "contacts": [{"name": "示例经理"}]})).await.ok();
    desk.edit_room_type(INN, json!({"breakfast": true})).await.ok();
    desk
}

#[tokio::test]
async fn a_voucher_has_the_cash_for_each_stay_and_no_other_price() {
    let desk = described_desk().await;
    desk.set_night(INN, 3, json!({"settlementPrice": 255})).await.ok();
    let order = desk.claimed().await;
    order.place(&[TWIN.on(1, 2), INN.on(2, 2), INN.on(3, 2)]).await;
    order.confirm_all().await;
    let voucher = order.finalize().await.ok();
    let stays =
        json!([["云杉酒店", 2, null, null, null, false, null], ["雪松客栈", 2, "示例路", "0000", true, true, 990]]);
    assert_eq!(pick(&voucher["stays"], STAY), stays);
    assert!(!voucher.to_string().contains("300") && !voucher.to_string().contains("示例经理"));
    assert_eq!(order.get("/guide-sheet").await.ok()["stays"], voucher["stays"]);
}

#[tokio::test]
async fn confirmed_rooms_stay_on_the_sheet_while_one_more_is_asked_for() {
    let desk = described_desk().await;
    let order = desk.claimed().await;
    order.book(INN).await;
    let before = order.get("/guide-sheet").await.ok();
    let row = desk.sql.value("select min(id) from house.assignment").await;
    order.edit_row(row, json!({"roomCount": 3})).await.ok();
    assert_eq!(pick(&before["stays"], "nights roomCount"), json!([[3, 2]]));
    assert_eq!(order.get("/guide-sheet").await.ok(), before);
}

#[tokio::test]
async fn a_groups_sheet_adds_up_what_is_confirmed_and_names_what_is_not() {
    let desk = described_desk().await;
    let group = Group::claimed(&desk, 3).await;
    let sheet = async || desk.owner.get(&group.path("/guide-sheet")).await.ok();
    group.members[2].by(&desk.entry).cancel_order().await.ok();
    desk.set_night(INN, 2, json!({"unset": ["protoPrice", "settlementPrice"]})).await.ok();
    group.plan(&desk.owner, INN, 1..=3).await.ok();
    group.post(&desk.owner, "/confirm", json!({"dayNumber": 1})).await.ok();

    let first = sheet().await;
    assert_eq!(pick(&first["stays"], STAY), json!([["雪松客栈", 4, "示例路", "0000", true, true, 960]]));
    assert_eq!(pick(&first["shortNights"], "stayDate shortCount"), json!([[desk.date(2), 4], [desk.date(3), 4]]));
    assert_eq!(pick(&first["contacts"], "hotelName name"), json!([["雪松客栈", "示例经理"]]));
    assert_eq!(first["parties"].as_array().unwrap().len(), 2);

    group.post(&desk.owner, "/confirm", json!({"dayNumber": 2})).await.ok();
    assert_eq!(pick(&sheet().await["stays"], "nights paysCash cashAmount"), json!([[2, true, null]]));
}
