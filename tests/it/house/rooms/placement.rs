use serde_json::json;

use crate::support::desk::{Desk, INN, TWIN, with};

#[tokio::test]
async fn stock_follows_the_row_by_the_difference() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 9)]).await[0];

    assert!(requirement.move_row(row, TWIN.on(1, 10)).await.ok().is_null());
    assert_eq!(desk.held(TWIN).await, [10, 0, 0]);
    requirement.move_row(row, INN.on(2, 3)).await.ok();
    assert_eq!((desk.held(TWIN).await, desk.held(INN).await), (vec![0, 0, 0], vec![0, 3, 0]));
    requirement.move_row(row, with(INN.on(2, 3), json!({"deductInventory": false}))).await.ok();
    assert_eq!(desk.held(INN).await, [0, 0, 0]);
    requirement.move_row(row, INN.on(2, 3)).await.ok();
    assert_eq!(desk.held(INN).await, [0, 3, 0]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn only_a_change_that_the_hotel_must_agree_to_undoes_a_confirmation() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let mut item = with(TWIN.on(1, 2), json!({"remark": "高楼层"}));
    let row = requirement.place(&[item.clone()]).await[0];
    requirement.confirm(1).await.ok();

    for (change, arrange) in [
        (json!({"remark": null, "protoPrice": 1, "settleType": "cash"}), "confirmed"),
        (json!({"deductInventory": false}), "confirmed"),
        (json!({"roomCount": 3}), "waiting"),
        (json!({"roomCategory": "家庭房"}), "waiting"),
        (json!({"roomTypeId": 2}), "waiting"),
        (json!({"hotelId": INN.hotel, "roomTypeId": INN.room_type}), "waiting"),
        (json!({"dayNumber": 2}), "waiting"),
    ] {
        item = with(item, change.clone());
        requirement.move_row(row, item.clone()).await.ok();
        let moved = &requirement.rows().await[0];
        assert_eq!((&moved["arrange"], &moved["remark"]), (&json!(arrange), &json!("高楼层")), "{change}");
        if arrange == "waiting" {
            requirement.confirm(item["dayNumber"].as_i64().unwrap() as i32).await.ok();
        }
    }
}

#[tokio::test]
async fn its_refusals_leave_the_row_and_the_stock_alone() {
    let desk = Desk::start().await;
    let (requirement, other) = (desk.claimed().await, desk.claimed().await);
    let rows = requirement.place(&[TWIN.on(1, 2), INN.on(2, 2), INN.on(3, 2)]).await;
    let foreign = other.place(&[TWIN.on(1, 2)]).await[0];
    requirement.clear_day(3).await.ok();
    let before = desk.fingerprint().await;

    for row in [rows[2], foreign, 999] {
        requirement.move_row(row, TWIN.on(3, 1)).await.refused(808120);
    }
    let moved = |item| requirement.move_row(rows[0], item);
    moved(TWIN.on(0, 1)).await.refused_for("dayNumber");
    moved(with(TWIN.on(1, 1), json!({"deductInventory": null}))).await.refused(808124);
    moved(TWIN.on(4, 1)).await.refused(808102);
    moved(with(INN.on(2, 99), json!({"hotelId": TWIN.hotel}))).await.refused(808112);
    moved(INN.on(2, 99)).await.refused(808117);
    moved(TWIN.on(1, 9)).await.refused(809010);
    moved(INN.on(3, 11)).await.refused(809010);
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn a_missing_hold_stops_only_a_move_of_stock() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 2)]).await[0];
    desk.sql.corrupt("delete from stock.hold; update stock.calendar set held = 0 where held > 0").await;

    requirement.move_row(row, TWIN.on(1, 99)).await.refused(808126);
    requirement.submit(&[TWIN.on(1, 3)]).await.refused(808126);
    requirement.move_row(row, with(TWIN.on(1, 2), json!({"remark": "靠窗"}))).await.ok();
    requirement.clear().await.ok();
    desk.sql.assert_invariants().await;
}
