//! Neither side is held to terms that it was not shown.

use serde_json::{Value, json};

use crate::house::support::{assert_names, by_link, link_of, pick};
use crate::support::desk::{Desk, TWIN, with};

#[tokio::test]
async fn an_offer_by_the_link_is_accepted_only_with_the_version_that_shows_it() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2), TWIN.on(3, 2)]).await;
    let inquiry = requirement.ask(TWIN).await.ok();
    let answer = |day, answer| by_link(&desk, &inquiry, with(answer, json!({"stayDates": [desk.date(day)]})));
    answer(1, json!({"reply": "PRICE", "price": 500})).await.ok();
    let showing_500 = requirement.seen().await;
    answer(1, json!({"reply": "PRICE", "price": 880})).await.ok();
    answer(2, json!({"reply": "PARTIAL", "roomCount": 1})).await.ok();
    answer(3, json!({"reply": "YES", "confirmationNo": "YS-3"})).await.ok();

    let before = desk.fingerprint().await;
    for seen in [&showing_500, &Value::Null] {
        assert_names(&requirement.confirm_with(1, seen).await.refused(100003), &["云杉酒店", "300", "880"]);
        assert_names(&requirement.confirm_with(2, seen).await.refused(100003), &["询的是 2 间", "现答 1 间"]);
    }
    let in_psql = format!("select house.confirm_day({}, {}, 1)", desk.owner.id, requirement.id);
    assert!(desk.sql.refusal(&in_psql).await.message().starts_with("100003"));
    assert_eq!(desk.fingerprint().await, before);

    requirement.confirm_with(3, &showing_500).await.ok();
    let seen = requirement.seen().await;
    requirement.confirm_with(1, &seen).await.ok();
    requirement.confirm_with(2, &seen).await.ok();
    assert_eq!(requirement.rows_of("roomCount settlementPrice").await, json!([[2, 880], [1, 300], [2, 300]]));
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_lapsed_hold_is_confirmed_only_from_a_read_made_after_it_lapsed() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2)]).await;
    let inquiry = requirement.ask(TWIN).await.ok();
    let hold = async |hours: i32| {
        let until: Value = desk.sql.value(&format!("select to_jsonb(core.now() + interval '{hours} hours')")).await;
        by_link(&desk, &inquiry, json!({"reply": "YES", "heldUntil": until})).await
    };
    hold(-1).await.refused_for("heldUntil");
    by_link(&desk, &inquiry, json!({"reply": "PRICE", "price": 0})).await.refused_for("price");
    hold(1).await.ok();
    let in_time = requirement.seen().await;
    desk.sql.advance_clock("2 hours").await;

    for seen in [&in_time, &Value::Null] {
        assert_names(&requirement.confirm_with(1, seen).await.refused(100003), &["云杉酒店", "过期"]);
    }
    assert_eq!(requirement.rows_of("holdLapsed").await, json!([[true], [true]]));
    requirement.confirm_with(1, &requirement.seen().await).await.ok();
    by_link(&desk, &inquiry, json!({"reply": "YES"})).await.ok();
    requirement.confirm(2).await.ok();
}

#[tokio::test]
async fn a_hotel_never_says_yes_to_a_price_that_it_was_not_shown() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[with(TWIN.on(1, 2), json!({"settlementPrice": 500}))]).await[0];
    let inquiry = requirement.ask(TWIN).await.ok();
    let yes = |seen: &Value| by_link(&desk, &inquiry, json!({"reply": "YES", "version": seen["version"]}));
    requirement.edit_row(row, json!({"remark": "内部备注", "protoPrice": 1})).await.ok();
    yes(&inquiry).await.ok();

    requirement.edit_row(row, json!({"settlementPrice": 300})).await.ok();
    assert_eq!(requirement.rows_of("reply repriced").await, json!([[null, true]]), "its yes was to 500");
    assert_eq!(pick(&desk.owner.get("/v3/admin/order/todos").await.ok(), "kind"), json!([["UNASKED"]]));
    assert_names(&yes(&inquiry).await.refused(100003), &["结算价"]);
    yes(&Value::Null).await.refused(100003);
    let showing_300 = desk.anonymous().get(&link_of(&inquiry)).await.ok();
    yes(&showing_300).await.ok();
    assert_eq!(requirement.rows_of("reply repriced settlementPrice").await, json!([["YES", false, 300]]));

    by_link(&desk, &inquiry, json!({"reply": "PRICE", "price": 350})).await.ok();
    let by_phone = json!({"reply": "YES", "version": showing_300["version"]});
    assert_names(&requirement.reply(&inquiry, by_phone).await.refused(100003), &["云杉酒店", "酒店的答复"]);
    requirement.edit_row(row, json!({"settlementPrice": 350})).await.ok();
    assert_eq!(requirement.rows_of("reply repriced offeredPrice").await, json!([["YES", false, null]]));
    requirement.confirm(1).await.ok();
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn the_link_fills_in_a_late_number_and_replaces_none() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let rows = requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2), TWIN.on(3, 2)]).await;
    let inquiry = requirement.ask(TWIN).await.ok();
    requirement.edit_row(rows[0], json!({"confirmationNo": "YS-1"})).await.ok();
    requirement.confirm_all().await;
    requirement.finalize().await.ok();
    let number = |number| {
        by_link(&desk, &inquiry, json!({"reply": "YES", "confirmationNo": number, "version": inquiry["version"]}))
    };

    number("YS-2").await.ok();
    assert_names(&number("YS-9").await.refused(809036), &["YS-1"]);
    assert_eq!(requirement.rows_of("confirmationNo").await, json!([["YS-1"], ["YS-2"], ["YS-2"]]));
    requirement.edit_row(rows[2], json!({"confirmationNo": "YS-3", "roomCount": 1})).await.refused(809021);
    requirement.edit_row(rows[2], json!({"confirmationNo": "YS-3"})).await.ok();
    assert_eq!(requirement.get("/voucher").await.ok()["stays"][0]["confirmationNo"], "YS-1, YS-2, YS-3");
}
