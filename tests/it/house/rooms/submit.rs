use serde_json::{Value, json};

use crate::support::desk::{DOUBLE, Desk, INN, TWIN, with};
use crate::support::id;

#[tokio::test]
async fn it_takes_stock_and_answers_in_request_order() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let outside = with(INN.on(1, 99), json!({"deductInventory": false}));
    let reply = requirement.submit(&[TWIN.on(3, 1), outside, TWIN.on(1, 2)]).await.ok();

    assert_eq!((&reply["successCount"], &reply["failCount"]), (&json!(3), &json!(0)));
    let rows = requirement.rows().await;
    for (item, (day, rooms, deducts)) in
        reply["items"].as_array().unwrap().iter().zip([(3, 1, true), (1, 99, false), (1, 2, true)])
    {
        let row = rows.iter().find(|row| row["roomCount"] == rooms).unwrap();
        let expected = json!({
            "dayNumber": day, "assignmentId": row["assignmentId"], "arrange": "waiting", "deductInventory": deducts
        });
        assert_eq!(*item, expected);
        assert_eq!((&row["stayDate"], &row["readOnly"]), (&json!(desk.date(day)), &json!(false)));
    }
    assert_eq!(desk.held(TWIN).await, [2, 0, 1]);
    assert_eq!(desk.held(INN).await, [0, 0, 0]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn it_is_the_new_plan_for_the_days_that_it_names() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let first = requirement.place(&[TWIN.on(1, 2), INN.on(1, 2), INN.on(2, 2)]).await;
    let second = requirement.place(&[DOUBLE.on(1, 1), TWIN.on(1, 5)]).await;

    assert_eq!(second[1], first[0], "the same day, hotel and room type keep their id");
    assert_eq!(desk.held(TWIN).await, [5, 0, 0]);
    assert_eq!(desk.held(DOUBLE).await, [1, 0, 0]);
    assert_eq!(desk.held(INN).await, [0, 2, 0]);
    assert_eq!(desk.sql.count("house.assignment where deleted_at is not null").await, 1);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn confirmed_rows_are_replaced_only_with_a_reason() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2)]).await;
    requirement.confirm(1).await.ok();

    requirement.place(&[INN.on(1, 2)]).await;
    assert_eq!(desk.held(TWIN).await, [2, 0, 0]);
    let again = requirement.submit(&[TWIN.on(1, 2)]).await.ok();
    assert_eq!(again["items"][0]["arrange"], "confirmed");

    let reason = json!({"replaceReason": "酒店停电"});
    requirement.place(&[with(INN.on(1, 2), reason.clone()), with(INN.on(2, 2), reason)]).await;
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    let reasons: Vec<Value> = requirement.rows().await.iter().map(|row| row["replaceReason"].clone()).collect();
    assert_eq!(reasons, [json!("酒店停电"), Value::Null], "stored only where a row was replaced");
}

#[tokio::test]
async fn a_refusal_writes_nothing() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[INN.on(1, 2)]).await;
    let before = desk.fingerprint().await;

    let second = |fields| [TWIN.on(1, 2), with(TWIN.on(2, 2), fields)];
    requirement.submit(&[]).await.refused(808111);
    requirement.submit(&second(json!({"deductInventory": null}))).await.refused(808124);
    requirement.submit(&second(json!({"dayNumber": 4}))).await.refused(808102);
    requirement.submit(&second(json!({"dayNumber": 1}))).await.refused(808117);
    for wrong in [json!({"hotelId": INN.hotel}), json!({"hotelId": 999}), json!({"roomTypeId": i64::MAX})] {
        requirement.submit(&second(wrong)).await.refused(808112);
    }
    let message = requirement.submit(&second(json!({"roomCount": 11}))).await.refused(809010);
    assert_eq!(message, format!("云杉酒店 标间 {} 库存不足:需要 11 间,剩余 10 间", desk.date(2)));

    requirement.post("/assignments", json!({})).await.refused_for("items");
    for (field, value) in [
        ("dayNumber", json!(0)),
        ("dayNumber", Value::Null),
        ("hotelId", json!("一")),
        ("roomCategory", json!(" \u{3000}")),
        ("roomCount", json!(0)),
        ("roomCount", json!(1.5)),
        ("protoPrice", json!(-1)),
        ("settlementPrice", json!("1.005")),
        ("settleType", json!("barter")),
        ("replaceReason", json!("换".repeat(257))),
    ] {
        requirement.submit(&second(json!({field: value}))).await.refused_for(&format!("items[1].{field}"));
    }
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn duplicates_come_before_unknown_room_types_and_those_before_stock() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let unknown = with(TWIN.on(3, 1), json!({"roomTypeId": 999}));
    requirement.submit(&[TWIN.on(1, 11), unknown.clone(), INN.on(2, 1), INN.on(2, 1)]).await.refused(808117);
    requirement.submit(&[TWIN.on(1, 11), unknown]).await.refused(808112);
}

#[tokio::test]
async fn ids_keep_all_nineteen_digits() {
    let desk = Desk::start().await;
    desk.sql.run("alter table house.requirement alter id restart 9007199254740993001").await;
    desk.sql.run("alter table house.assignment alter id restart 9007199254740993003").await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 1), INN.on(1, 1)]).await[0];
    assert_eq!((requirement.id, row), (9007199254740993001, 9007199254740993003));
    requirement.confirm_only(1, &[row]).await.ok();
    assert_eq!(id(&requirement.rows().await[0]["assignmentId"]), row);
}
