//! A group's rooms: late joiners, rival hotels, hotels with too few, and disbanding.

use serde_json::{Value, json};

use crate::house::support::{Group, O, assert_names, by_link, fields_of, pick, reason};
use crate::support::desk::{Desk, INN, TWIN, with};

const TERMS: &str = "hotelName status roomCount settlementPrice deductInventory";

#[tokio::test]
async fn planning_for_a_late_joiner_touches_nobody_else() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 5).await;
    let plan = |day, terms| group.post(&desk.owner, "/assignments", json!({"items": [with(TWIN.on(day, 1), terms)]}));
    for day in [1, 2] {
        plan(day, json!({"settlementPrice": 280})).await.ok();
    }
    group.post(&desk.owner, "/confirm", json!({"dayNumber": 1})).await.ok();
    let before = group.members[0].read().await;

    desk.enter(json!({"departureCode": group.code})).await;
    for day in [1, 2] {
        assert_eq!(plan(day, json!({"deductInventory": false})).await.ok()["orderCount"], 1);
    }
    plan(1, json!({"deductInventory": false, "settlementPrice": 290})).await.ok();
    assert_eq!(group.members[0].read().await, before);
    assert_eq!(desk.held(TWIN).await, [10, 10, 0]);
    let read = group.read(&desk).await;
    let hotel = "云杉酒店";
    assert_eq!(
        pick(&read["rooms"], TERMS),
        json!([
            [hotel, "CONFIRMED", 10, 280, true],
            [hotel, "INQUIRING", 2, 290, false],
            [hotel, "INQUIRING", 10, 280, true],
            [hotel, "INQUIRING", 2, 300, false]
        ])
    );
    assert_eq!(fields_of(&read, "totalCost"), json!([2800]));

    // Once all are confirmed, only a price that is given changes theirs, and nothing lets their stock go.
    group.post(&desk.owner, "/confirm", json!({"dayNumber": 1})).await.ok();
    plan(1, json!({"deductInventory": false})).await.ok();
    assert_eq!(fields_of(&group.read(&desk).await, "totalCost"), json!([3380]));
    plan(1, json!({"deductInventory": false, "settlementPrice": 250})).await.ok();
    assert_eq!(fields_of(&group.read(&desk).await, "totalCost"), json!([3000]));
    assert_eq!(desk.held(TWIN).await, [10, 10, 0]);
    group.plan(&desk.owner, INN, 1..=1).await.refused(809047);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn two_rival_hotels_are_never_both_confirmed() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 3).await;
    let confirm = |body| group.post(&desk.owner, "/confirm", body);
    group.post(&desk.owner, "/assignments", json!({"items": [TWIN.on(1, 1), INN.on(1, 1)]})).await.ok();
    for body in [Value::Null, json!({"dayNumber": 1})] {
        assert_names(&confirm(body).await.refused(809048), &["云杉酒店", "雪松客栈"]);
    }
    let inn = group.read(&desk).await["rooms"][1]["confirmableIds"].take();
    confirm(json!({"keepAssignmentIds": [inn[0], "404404"]})).await.refused(808123);
    confirm(json!({"keepAssignmentIds": inn})).await.ok();
    assert_eq!([desk.held(TWIN).await[0], desk.held(INN).await[0]], [0, 6]);
}

#[tokio::test]
async fn a_second_hotel_holds_only_what_the_first_lacks() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 4).await;
    let confirm = async |body| group.post(&desk.owner, "/confirm", with(body, group.seen(&desk).await)).await.ok();
    group.plan(&desk.owner, TWIN, 1..=3).await.ok();
    let inquiry = group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    for (day, rooms) in [(1, 4), (2, 5), (3, 5)] {
        let only = json!({"reply": "PARTIAL", "roomCount": rooms, "stayDates": [desk.date(day)]});
        by_link(&desk, &inquiry, only).await.ok();
    }
    let unseen = group.post(&desk.owner, "/confirm", json!({"dayNumber": 1})).await;
    assert_names(&unseen.refused(100003), &["询的是 8 间", "现答 4 间"]);

    // Night 1 is confirmed before the second hotel is chosen, and the others after it, together and in turn.
    confirm(json!({"dayNumber": 1})).await;
    assert_eq!(desk.held(TWIN).await, [4, 8, 8]);
    group.plan(&desk.owner, INN, 1..=3).await.ok();
    assert_eq!(desk.held(INN).await, [4, 3, 3]);
    confirm(json!({"dayNumber": 2})).await;
    confirm(json!({"hotelId": TWIN.hotel})).await;
    confirm(json!({"hotelId": INN.hotel})).await;
    assert_eq!([desk.held(TWIN).await, desk.held(INN).await], [[4, 5, 5], [4, 3, 3]]);
    group.post(&desk.owner, "/finalize", Value::Null).await.ok();
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_groups_page_shows_an_offer_and_what_a_revise_left_over() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 2).await;
    group.plan(&desk.owner, TWIN, 1..=2).await.ok();
    let inquiry = group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    by_link(&desk, &inquiry, json!({"reply": "PRICE", "price": 4200})).await.ok();
    assert_names(&group.post(&desk.owner, "/confirm", Value::Null).await.refused(100003), &["300", "4200"]);

    group.post(&desk.entry, "/revise", json!({"startDate": desk.date(2)})).await.ok();
    let rooms = pick(&group.read(&desk).await["rooms"], "readOnly roomCount offeredPrice");
    assert_eq!(rooms, json!([[true, 4, 4200], [false, 4, 4200]]));
    assert_eq!(desk.owner.delete(&group.path("/left-over")).await.ok()["clearedCount"], 2);
    assert_eq!(desk.held(TWIN).await, [0, 4, 0]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn disbanding_leaves_the_nights_that_were_slept() {
    let desk = Desk::start().await;
    let (finished, under_way) = (Group::claimed(&desk, 2).await, Group::claimed(&desk, 1).await);
    let unbooked = desk.enter(json!({"departureCode": under_way.code, "startDate": desk.date(3)})).await;
    under_way.members[0].book(INN).await;
    finished.plan(&desk.owner, TWIN, 1..=3).await.ok();
    finished.post(&desk.owner, "/confirm", Value::Null).await.ok();
    under_way.members[0].finalize().await.ok();
    let owed = async |hotel: &str| {
        let sum = format!("select sum(total_amount)::integer from ops.statements where hotel = '{hotel}'");
        desk.sql.value::<i32>(&sum).await
    };

    desk.sql.advance_clock("32 days").await;
    under_way.post(&desk.entry, "/disband", reason()).await.ok();
    assert_eq!(owed("雪松客栈").await, 2 * 2 * 240);
    assert_eq!(desk.sql.count("house.task_line").await, 1, "the hotel is told of tonight alone");
    let state = "status claimerName departureCode groupStatus";
    assert_eq!(fields_of(&under_way.members[0].read().await, state), json!(["PROCESSING", "房务一", null, null]));
    assert_eq!(fields_of(&unbooked.read().await, state), json!(["PENDING", null, under_way.code, null]));
    let late = json!({"departureCode": under_way.code});
    desk.pooled().await.by(&desk.entry).on_order("/join-group", late.clone()).await.refused(100003);
    desk.entry.post(&format!("{O}/orders"), with(desk.order_body(), late)).await.refused(100003);

    desk.sql.advance_clock("1 day").await;
    finished.post(&desk.entry, "/disband", reason()).await.refused(809049);
    assert_eq!(owed("云杉酒店").await, 3 * 4 * 300);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_order_that_needs_more_rooms_is_the_only_one_replanned() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 3).await;
    let plan = |terms| group.post(&desk.owner, "/assignments", json!({"items": [with(TWIN.on(1, 1), terms)]}));
    plan(json!({"settlementPrice": 280})).await.ok();
    group.post(&desk.owner, "/confirm", Value::Null).await.ok();
    plan(json!({"settlementPrice": 420, "keepRows": "CONFIRMED"})).await.refused(809047);
    plan(json!({"settlementPrice": 420, "keepRows": "ALL"})).await.ok();
    plan(json!({"keepRows": "SOME"})).await.refused_for("items[0].keepRows");

    let more = json!({"startDate": desk.date(1), "nights": [{"city": "丽江", "roomCount": 3}]});
    group.members[0].by(&desk.entry).on_order("/revise", more).await.ok();
    assert_eq!(plan(json!({"settlementPrice": 420})).await.ok()["orderCount"], 1);
    let rooms = pick(&group.read(&desk).await["rooms"], "status roomCount settlementPrice");
    assert_eq!(rooms, json!([["INQUIRING", 3, 420], ["CONFIRMED", 4, 280]]));
}
