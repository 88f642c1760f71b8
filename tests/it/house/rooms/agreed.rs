//! What is agreed stays, and finalize asks about what looks wrong.

use serde_json::{Value, json};

use crate::house::support::{Group, assert_names, nights, pick};
use crate::support::desk::{Desk, INN, TWIN, with};

#[tokio::test]
async fn an_agreed_price_stays_while_the_row_keeps_its_night_and_room_type() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let at_280 = |day| with(TWIN.on(day, 2), json!({"settlementPrice": 280, "settleType": "cash"}));
    let rows = requirement.place(&[at_280(1), at_280(2), at_280(3)]).await;
    requirement.confirm(1).await.ok();
    let inquiry = requirement.ask(TWIN).await.ok();
    requirement.reply(&inquiry, json!({"reply": "YES", "stayDates": [desk.date(2)]})).await.ok();
    let terms = async || requirement.rows_of("status settlementPrice settleType").await;

    requirement.place(&[TWIN.on(1, 2), with(TWIN.on(2, 2), json!({"protoPrice": 999})), TWIN.on(3, 2)]).await;
    let (agreed, read_again) = (json!(["INQUIRING", 280, "cash"]), json!(["INQUIRING", 300, "sign"]));
    assert_eq!(terms().await, json!([["CONFIRMED", 280, "cash"], agreed, read_again]));

    for count in [3, 4] {
        requirement.move_row(rows[0], TWIN.on(1, count)).await.ok();
    }
    requirement.move_row(rows[1], INN.on(2, 2)).await.ok();
    assert_eq!(terms().await, json!([agreed, ["INQUIRING", 240, "cash"], read_again]));
    requirement.place(&[with(TWIN.on(1, 4), json!({"settlementPrice": 270}))]).await;
    assert_eq!(terms().await[0][1], 270);
}

#[tokio::test]
async fn finalize_lists_its_doubts_unless_they_are_accepted() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 1).await;
    group.members[0].book(TWIN).await;
    let fields = json!({"departureCode": group.code, "nights": nights(&["丽江市", "腾冲", "丽江"], 2)});
    let requirement = desk.enter(fields).await;
    requirement.place(&[TWIN.on(1, 2), INN.on(1, 2), TWIN.on(2, 2), TWIN.on(3, 2)]).await;
    requirement.confirm_all().await;
    let doubts = json!([["EXCESS", desk.date(1), 4], ["OTHER_CITY", desk.date(2), 2]]);
    assert_eq!(pick(&requirement.read().await["doubts"], "kind stayDate confirmedCount"), doubts);

    for refused in [requirement.finalize().await, group.post(&desk.owner, "/finalize", Value::Null).await] {
        let (excess, astray) = (format!("{} (4/2)", desk.date(1)), format!("{} 云杉酒店 (丽江 ≠ 腾冲)", desk.date(2)));
        assert_names(&refused.refused(809026), &[&excess, &astray]);
    }
    let accepted = json!({"acceptDoubts": true});
    requirement.post("/finalize", accepted.clone()).await.ok();
    requirement.post("/reopen", Value::Null).await.ok();
    group.post(&desk.owner, "/finalize", accepted).await.ok();
}

#[tokio::test]
async fn a_guests_night_away_keeps_its_date_unless_the_whole_trip_moves() {
    let desk = Desk::start().await;
    let mut requirement = desk.enter(json!({"nights": nights(&["大理", "丽江", "丽江"], 2)})).await.by(&desk.entry);
    requirement.save_rooming(json!([{"name": "示例客人", "room": "1", "nights": [{"dayNumber": 2}]}])).await.ok();
    for (first, cities, away) in [
        (0, &["昆明", "大理", "丽江", "丽江"][..], json!([[3]])),
        (2, &["丽江", "丽江"], json!([[1]])),
        (3, &["丽江", "丽江"], json!([[1]])),
        (4, &["丽江"], json!([])),
    ] {
        requirement.revise(&desk.date(first), cities).await.ok();
        requirement = requirement.current().await;
        let guest = &requirement.get("/rooming").await.ok()["guests"][0];
        assert_eq!(pick(&guest["nights"], "dayNumber"), away, "from day {first}");
    }
}
