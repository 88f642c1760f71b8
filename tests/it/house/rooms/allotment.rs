//! Rows that take some of their rooms from stock, and have the rest on request.

use serde_json::{Value, json};

use crate::house::support::{Group, pick};
use crate::support::desk::{DOUBLE, Desk, TWIN, with};

fn taking(item: Value, allotment: i32) -> Value {
    with(item, json!({"allotmentCount": allotment}))
}

#[tokio::test]
async fn an_item_takes_as_much_stock_as_it_says_and_otherwise_all_or_none() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let rows = requirement.place(&[taking(DOUBLE.on(1, 6), 4), taking(DOUBLE.on(2, 6), 0), DOUBLE.on(3, 2)]).await;
    assert_eq!(requirement.rows_of("deductInventory allotmentCount").await, json!([[true, 4], [false, 0], [true, 2]]));
    assert_eq!(desk.held(DOUBLE).await, [4, 0, 2]);
    desk.sql.assert_invariants().await;

    let before = desk.fingerprint().await;
    let moved = |item| requirement.move_row(rows[0], item);
    for allotment in [-1, 7] {
        moved(taking(DOUBLE.on(1, 6), allotment)).await.refused_for("allotmentCount");
    }
    let stating = |deducts: Value| with(taking(DOUBLE.on(1, 6), 1), json!({"deductInventory": deducts}));
    moved(stating(json!(false))).await.refused_for("allotmentCount");
    moved(stating(Value::Null)).await.refused(808124);
    moved(taking(DOUBLE.on(1, 6), 5)).await.refused(809010);
    moved(DOUBLE.on(1, 6)).await.refused(809010);
    assert_eq!(desk.fingerprint().await, before);

    moved(taking(TWIN.on(2, 6), 5)).await.ok();
    assert_eq!((desk.held(DOUBLE).await, desk.held(TWIN).await), (vec![0, 0, 2], vec![0, 5, 0]));
}

#[tokio::test]
async fn an_edit_keeps_what_it_leaves_out_and_the_history_has_each_count() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[taking(TWIN.on(1, 4), 2)]).await[0];
    for (change, held) in [
        (json!({"roomCount": 5}), 2),
        (json!({"roomCount": 1}), 1),
        (json!({"roomCount": 3}), 3),
        (json!({"deductInventory": false}), 0),
        (json!({"allotmentCount": 2}), 2),
        (json!({"deductInventory": true}), 3),
    ] {
        requirement.edit_row(row, change.clone()).await.ok();
        assert_eq!(desk.held(TWIN).await, [held, 0, 0], "{change}");
    }
    let history = requirement.get("/history").await.ok();
    assert_eq!(pick(&history["records"][0]["rows"], "change allotmentCount"), json!([["BEFORE", 2], ["PLACED", 3]]));
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_new_allotment_keeps_a_confirmation_and_makes_only_writers_of_stock_stale() {
    let desk = Desk::start().await;
    desk.sql.set("house.repeat_window", "0s").await;
    let requirement = desk.claimed().await;
    let row = requirement.book(TWIN).await[0];
    let seen = requirement.seen().await;
    requirement.edit_row(row, json!({"allotmentCount": 1})).await.ok();
    assert_eq!(requirement.rows_of("status allotmentCount").await[0], json!(["CONFIRMED", 1]));

    let stale = |body| with(body, seen.clone());
    requirement.edit_row(row, stale(json!({"deductInventory": true}))).await.refused(100003);
    requirement.move_row(row, stale(TWIN.on(1, 2))).await.refused(100003);
    requirement.post("/assignments", stale(json!({"items": [TWIN.on(1, 2)]}))).await.refused(100003);
    requirement.edit_row(row, stale(json!({"remark": "高楼层"}))).await.ok();
    assert_eq!(desk.held(TWIN).await, [1, 2, 2]);
}

#[tokio::test]
async fn a_hotels_only_n_cuts_the_rooms_on_request_first() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[1, 2, 3].map(|day| taking(TWIN.on(day, 5), day + 1))).await;
    requirement.reply(&requirement.ask(TWIN).await.ok(), json!({"reply": "PARTIAL", "roomCount": 3})).await.ok();
    requirement.confirm_all().await;
    assert_eq!(requirement.rows_of("roomCount allotmentCount").await, json!([[3, 2], [3, 3], [3, 3]]));
    assert_eq!(desk.held(TWIN).await, [2, 3, 3]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_groups_allotment_goes_to_its_orders_in_turn() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 3).await;
    let plan = |item| group.post(&desk.owner, "/assignments", json!({"items": [item]}));
    plan(taking(DOUBLE.on(1, 1), 3)).await.ok();
    plan(with(DOUBLE.on(1, 1), json!({"keepRows": "ALL"}))).await.ok();
    for (member, allotment) in group.members.iter().zip([2, 1, 0]) {
        assert_eq!(member.rows_of("roomCount allotmentCount").await, json!([[2, allotment]]));
    }
    assert_eq!(pick(&group.read(&desk).await["rooms"], "roomCount allotmentCount"), json!([[6, 3]]));
    assert_eq!(desk.held(DOUBLE).await, [3, 0, 0]);
    desk.sql.assert_invariants().await;
}
