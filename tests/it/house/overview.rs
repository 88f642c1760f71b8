//! Who has no bed, what is not needed, the to-do list and the board.

use serde_json::{Value, json};

use crate::house::support::{Group, O, fields_of, pick};
use crate::support::desk::{DOUBLE, Desk, INN, TWIN};

#[tokio::test]
async fn short_nights_and_excess_rooms_read_the_same_over_rest_and_in_psql() {
    let desk = Desk::start().await;
    let (booked, cancelled) = (desk.claimed().await, desk.pooled().await);
    desk.enter(json!({"startDate": desk.date(-31)})).await;
    cancelled.by(&desk.entry).cancel_order().await.ok();
    booked.place(&[TWIN.on(1, 2), INN.on(1, 3), TWIN.on(2, 1), TWIN.on(3, 2)]).await;
    booked.confirm(1).await.ok();
    booked.confirm(2).await.ok();

    let short = async |query| {
        pick(
            &desk.owner.get(&format!("{O}/short-nights{query}")).await.ok(),
            "stayDate ownerName shortCount inquiringCount",
        )
    };
    let (tonight, second, third) = (
        json!([desk.date(-29), null, 2, 0]),
        json!([desk.date(2), "房务一", 1, 0]),
        json!([desk.date(3), "房务一", 2, 2]),
    );
    assert_eq!(short("").await, json!([tonight, second, third]));
    assert_eq!(short("?scope=mine").await, json!([second, third]));
    assert_eq!(desk.sql.value::<i64>("select sum(short_count)::bigint from ops.short_nights").await, 5);

    let surplus = desk.owner.get(&format!("{O}/surplus-rooms")).await.ok();
    assert_eq!(pick(&surplus, "kind hotelName roomCount amount"), json!([["EXCESS", "雪松客栈", 3, 720]]));
    let in_psql = Value::from(desk.sql.rows("select * from ops.surplus_rooms").await);
    assert_eq!(pick(&in_psql, "kind hotel room_count amount"), pick(&surplus, "kind hotelName roomCount amount"));
}

#[tokio::test]
async fn the_to_do_list_follows_the_work_and_the_clock() {
    let desk = Desk::start().await;
    let todos = async || {
        let mut todos = pick(&desk.owner.get(&format!("{O}/todos")).await.ok(), "kind hotelName roomCount");
        todos.as_array_mut().unwrap().sort_by_key(Value::to_string);
        todos
    };
    let requirement = desk.claimed().await;
    desk.set_night(DOUBLE, 3, json!({"releaseDays": 9})).await.ok();
    assert_eq!(todos().await, json!([]));
    requirement.place(&[INN.on(1, 2), INN.on(2, 2)]).await;
    assert_eq!(todos().await, json!([["UNASKED", "雪松客栈", 4]]));
    let inquiry = requirement.ask(INN).await.ok();
    assert_eq!(todos().await, json!([]));
    desk.sql.advance_clock("5 hours").await;
    assert_eq!(todos().await, json!([["REPLY_OVERDUE", "雪松客栈", 4]]));

    let held_until: Value = desk.sql.value("select to_jsonb(core.now() + '2 days')").await;
    requirement.reply(&inquiry, json!({"reply": "YES", "heldUntil": held_until})).await.ok();
    requirement.confirm(1).await.ok();
    assert_eq!(todos().await, json!([["REPLY_RECEIVED", "雪松客栈", 2]]));
    desk.sql.advance_clock("25 hours").await;
    assert_eq!(todos().await, json!([["HOLD_LAPSING", "雪松客栈", 2], ["REPLY_RECEIVED", "雪松客栈", 2]]));
    requirement.confirm(2).await.ok();

    // Nine days before the third night is the last on which its allotment can be held.
    let days_to_release: i32 = desk.sql.value(&format!("select '{}' - core.today() - 9", desk.date(3))).await;
    desk.sql.advance_clock(&format!("{} days", days_to_release - 1)).await;
    assert_eq!(todos().await, json!([]));
    desk.sql.advance_clock("1 day").await;
    assert_eq!(todos().await, json!([["RELEASE_NEAR", "云杉酒店", 2]]));
    desk.sql.advance_clock("2 days").await;
    assert_eq!(todos().await, json!([["ARRIVAL_UNCONFIRMED", null, 2]]));

    requirement.by(&desk.entry).revise(&desk.date(2), &["丽江"]).await.ok();
    assert_eq!(todos().await, json!([["READ_ONLY_ROWS", "雪松客栈", 2]]));
    requirement.by(&desk.entry).cancel_order().await.ok();
    assert_eq!(todos().await, json!([["TELL_HOTEL", "雪松客栈", 4]]));
    assert_eq!(desk.colleague.get(&format!("{O}/todos")).await.ok()["total"], 0);
    assert_eq!(desk.sql.count("ops.todos where owner = 'coordinator1'").await, 1);
}

#[tokio::test]
async fn a_group_is_one_to_do_and_the_board_adds_up_the_desk() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 3).await;
    desk.pooled().await;
    group.plan(&desk.owner, TWIN, 1..=2).await.ok();
    group.post(&desk.owner, "/confirm", json!({"dayNumber": 1})).await.ok();
    let unasked = desk.owner.get(&format!("{O}/todos?kind=UNASKED")).await.ok();
    assert_eq!(pick(&unasked, "groupId orderCount roomCount"), json!([[group.id.to_string(), 3, 6]]));

    group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    desk.sql.advance_clock("29 days").await;
    let board = desk.user("lead").await.get(&format!("{O}/board")).await.ok();
    assert_eq!(fields_of(&board, "poolCount poolGroupCount"), json!([1, 0]));
    assert_eq!(
        pick(&board["coordinators"], "displayName openCount groupCount arrivalUnconfirmedCount replyOverdueCount"),
        json!([["房务一", 3, 1, 1, 1], ["房务二", 0, 0, 0, 0]])
    );
    let days = pick(&board["days"], "roomCount confirmedCount inquiringCount shortCount");
    assert_eq!(
        days.as_array().unwrap()[..4],
        [json!([0, 0, 0, 0]), json!([8, 6, 0, 2]), json!([8, 0, 6, 8]), json!([8, 0, 0, 8])]
    );
}

#[tokio::test]
async fn a_near_arrival_with_no_bed_comes_before_a_task_that_has_waited_longer() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2)]).await;
    requirement.ask(TWIN).await.ok();
    requirement.clear().await.ok();
    desk.sql.advance_clock("25 days").await;
    let todos = desk.owner.get(&format!("{O}/todos")).await.ok();
    assert_eq!(pick(&todos, "kind"), json!([["ARRIVAL_UNCONFIRMED"], ["TELL_HOTEL"]]));
}
