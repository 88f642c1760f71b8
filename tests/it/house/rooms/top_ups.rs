//! Adding rooms to confirmed ones, which stay confirmed and owed whatever the hotel answers.

use serde_json::{Value, json};

use crate::house::support::{Group, O, assert_names, by_link, fields_of, nights, open_tasks, pick};
use crate::support::desk::{Desk, INN, Requirement, TWIN, with};

async fn start() -> Desk {
    let desk = Desk::start().await;
    desk.sql.set("house.repeat_window", "0s").await;
    desk
}

/// Confirms two rooms at 280 on day 1, and revises the order to need three. Gives the successor and the row.
async fn needing_a_third(desk: &Desk, requirement: &Requirement) -> (Requirement, i64) {
    let row = requirement.place(&[with(TWIN.on(1, 2), json!({"settlementPrice": 280}))]).await[0];
    requirement.confirm(1).await.ok();
    let more = json!({"startDate": desk.date(1), "nights": nights(&["丽江"], 3)});
    requirement.by(&desk.entry).on_order("/revise", more).await.ok();
    (requirement.current().await, row)
}

async fn statement(desk: &Desk) -> Value {
    desk.owner.get(&format!("{O}/hotels/1/statement?month={}", &desk.date(1)[..7])).await.ok()
}

/// The night, the statement and the hotel's list all have this many rooms at 280, and no task is open.
async fn assert_confirmed(desk: &Desk, requirement: &Requirement, rooms: i64) {
    let (order, statement) = (requirement.read().await, statement(desk).await);
    assert_eq!(order["nights"][0]["confirmedCount"], rooms);
    assert_eq!(fields_of(&order, "totalCost openTaskCount"), json!([rooms * 280, 0]));
    assert_eq!(pick(&statement["lines"], "roomCount price amount"), json!([[rooms, 280, rooms * 280]]));
    assert_eq!(statement["atRiskLines"], json!([]));
    let list = desk.owner.get(&format!("{O}/hotels/1/rooming?from={0}&to={0}", desk.date(1))).await.ok();
    assert_eq!(pick(&list["rooms"], "roomCount"), json!([[rooms]]));
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn however_the_third_room_arrives_the_hotel_is_asked_for_one_and_two_stay_confirmed() {
    for path in ["edit", "move", "submit", "plan group"] {
        let desk = start().await;
        let group = Group::claimed(&desk, 1).await;
        let (requirement, row) = needing_a_third(&desk, &group.members[0]).await;
        let answer = match path {
            "edit" => requirement.edit_row(row, json!({"roomCount": 3})).await,
            "move" => requirement.move_row(row, TWIN.on(1, 3)).await,
            "submit" => requirement.submit(&[TWIN.on(1, 3)]).await,
            _ => group.plan(&desk.owner, TWIN, 1..=1).await,
        };
        answer.ok();
        assert_eq!(requirement.rows_of("arrange roomCount confirmedCount").await, json!([["waiting", 3, 2]]), "{path}");
        assert_eq!(requirement.read().await["nights"][0]["inquiringCount"], 1);
        assert_confirmed(&desk, &requirement, 2).await;

        let inquiry = requirement.ask(TWIN).await.ok();
        assert_names(inquiry["text"].as_str().unwrap(), &["标间 加订 1 间(已确认的 2 间不变,共 3 间),每间每晚 280 元"]);
        by_link(&desk, &inquiry, json!({"reply": "YES"})).await.ok();
        assert_confirmed(&desk, &requirement, 2).await;
        requirement.confirm(1).await.ok();
        assert_confirmed(&desk, &requirement, 3).await;
    }
}

#[tokio::test]
async fn a_full_hotel_leaves_two_confirmed_and_another_can_take_the_third() {
    let desk = start().await;
    let (requirement, row) = needing_a_third(&desk, &desk.claimed().await).await;
    requirement.edit_row(row, json!({"roomCount": 3, "settlementPrice": 350})).await.ok();
    by_link(&desk, &requirement.ask(TWIN).await.ok(), json!({"reply": "FULL"})).await.ok();
    assert_confirmed(&desk, &requirement, 2).await;
    assert_eq!(pick(&desk.owner.get(&format!("{O}/short-nights")).await.ok(), "shortCount"), json!([[1]]));
    let form = requirement.get("/booking-form?hotelId=1").await.ok();
    assert_eq!(pick(&form["stays"], "roomCount addedCount price"), json!([[2, null, 280]]));
    requirement.confirm(1).await.refused(808118);
    requirement.release().await.refused(808021);

    requirement.place(&[INN.on(1, 1)]).await;
    assert_confirmed(&desk, &requirement, 2).await;
    assert_eq!(desk.held(TWIN).await, [2, 0, 0]);
    requirement.confirm(1).await.ok();
    let voucher = requirement.finalize().await.ok();
    assert_eq!(pick(&voucher["stays"], "hotelName roomCount"), json!([["云杉酒店", 2], ["雪松客栈", 1]]));
}

#[tokio::test]
async fn a_withdrawn_top_up_is_the_row_that_it_was_and_only_an_asked_hotel_is_told() {
    let desk = start().await;
    for (path, asked) in ["edit", "move", "confirm"].into_iter().flat_map(|path| [(path, true), (path, false)]) {
        let requirement = desk.claimed().await;
        let on_request = with(TWIN.on(1, 2), json!({"settlementPrice": 280, "deductInventory": false}));
        let row = requirement.place(&[on_request]).await[0];
        requirement.confirm(1).await.ok();
        let third = with(TWIN.on(1, 3), json!({"settlementPrice": 350, "allotmentCount": 1}));
        let rows = requirement.place(&[third, INN.on(1, 1)]).await;
        if asked {
            requirement.ask(TWIN).await.ok();
        }
        let answer = match path {
            "edit" => requirement.edit_row(row, json!({"roomCount": 2})).await,
            "move" => requirement.move_row(row, with(TWIN.on(1, 2), json!({"deductInventory": false}))).await,
            _ => requirement.confirm_only(1, &rows[1..]).await,
        };
        answer.ok();
        let terms = requirement.rows_of("status roomCount settlementPrice allotmentCount").await;
        assert_eq!(terms[0], json!(["CONFIRMED", 2, 280, 0]), "{path}");
        let tasks = open_tasks(&requirement).await;
        assert_eq!(pick(&tasks, "amountAtRisk"), if asked { json!([[0]]) } else { json!([]) }, "{path}");
        if asked {
            assert_names(tasks[0]["text"].as_str().unwrap(), &["标间 3 间:改为 2 间"]);
        }
    }
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn only_n_counts_the_confirmed_rooms_and_cannot_take_them_away() {
    let desk = start().await;
    let (requirement, row) = needing_a_third(&desk, &desk.claimed().await).await;
    requirement.edit_row(row, json!({"roomCount": 5})).await.ok();
    let inquiry = requirement.ask(TWIN).await.ok();
    let only = |rooms: i32| requirement.reply(&inquiry, json!({"reply": "PARTIAL", "roomCount": rooms}));
    only(1).await.refused(809501);
    only(2).await.ok();
    assert_eq!(requirement.rows_of("reply offeredCount").await, json!([["FULL", null]]));
    only(3).await.ok();
    requirement.confirm(1).await.ok();
    assert_confirmed(&desk, &requirement, 3).await;
}

#[tokio::test]
async fn a_group_takes_the_refused_room_elsewhere_and_keeps_the_confirmed_ones() {
    let desk = start().await;
    let group = Group::claimed(&desk, 1).await;
    let (requirement, _) = needing_a_third(&desk, &group.members[0]).await;
    let on_request = with(TWIN.on(1, 1), json!({"deductInventory": false}));
    group.post(&desk.owner, "/assignments", json!({"items": [on_request]})).await.ok();
    assert_eq!(requirement.rows_of("roomCount allotmentCount").await, json!([[3, 2]]));
    let inquiry = group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    by_link(&desk, &inquiry, json!({"reply": "FULL"})).await.ok();

    group.plan(&desk.owner, INN, 1..=1).await.ok();
    group.post(&desk.owner, "/confirm", Value::Null).await.ok();
    assert_eq!(requirement.rows_of("status roomCount").await, json!([["CONFIRMED", 2], ["CONFIRMED", 1]]));
    assert_eq!(open_tasks(&requirement).await, json!([]));
}

#[tokio::test]
async fn the_confirmed_rooms_are_at_risk_once_left_over_and_owed_once_slept() {
    let desk = start().await;
    let mut orders = Vec::new();
    for _ in 0..2 {
        let (requirement, row) = needing_a_third(&desk, &desk.claimed().await).await;
        requirement.edit_row(row, json!({"roomCount": 3, "settlementPrice": 350})).await.ok();
        orders.push(requirement);
    }
    orders[0].by(&desk.entry).revise(&desk.date(2), &["丽江"]).await.ok();
    desk.sql.advance_clock("32 days").await;
    desk.sql.run(&format!("select house.cancel_order(0, {}, '客人取消')", orders[1].order_id)).await;

    let month = &desk.date(1)[..7];
    let statement: Value = desk.sql.value(&format!("select house.read_statement(0, 1, '{month}')")).await;
    assert_eq!(pick(&statement["lines"], "roomCount price amount"), json!([[2, 280, 560]]));
    assert_eq!(pick(&statement["atRiskLines"], "kind amount"), json!([["READ_ONLY", 560]]));
    desk.sql.assert_invariants().await;
}
