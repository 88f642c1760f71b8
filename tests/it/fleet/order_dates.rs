//! A hold and the order that it is for.

use super::*;
use crate::support::eventually;

const NIGHTS: &str = r#"[{"city": "丽江", "roomCount": 1}, {"city": "大理", "roomCount": 1}]"#;

impl Fleet {
    /// Holds days 1 to 3 for order 1, which has the same days.
    pub async fn hold_for_an_order(&self) -> Hold {
        self.sql
            .run(&format!(r#"select house.create_order(0, 'YN-1', '2090-10-01', '{NIGHTS}', '["示例客人"]')"#))
            .await;
        let hold = hold(&self.manager, json!({"orderId": "1"})).await;
        self.wait_for(&hold, "outcome = 'ACCEPTED'").await;
        hold
    }

    pub async fn move_the_order(&self, start: &str) {
        self.sql.run(&format!("select house.revise_order(0, 1, '{start}', '{NIGHTS}')")).await;
    }
}

#[tokio::test]
async fn new_dates_flag_the_hold_until_the_manager_has_seen_them() {
    let fleet = Fleet::start().await;
    let hold = fleet.hold_for_an_order().await;
    let flags = |moved: bool| json!({"orderMoved": moved, "needsAttention": moved});
    let keep = |from, to| fleet.manager.post(&hold.path("/keep-dates"), json!({"orderFrom": from, "orderTo": to}));
    fleet.move_the_order("2090-10-01").await;
    assert_has(&hold.read().await, flags(false));

    fleet.move_the_order("2090-10-05").await;
    let hold_again = hold.reassign(hold.crew).await;
    assert_has(
        &hold_again.read().await,
        with(flags(true), json!({"orderFrom": "2090-10-05", "orderTo": "2090-10-07"})),
    );
    fleet.move_the_order("2090-10-06").await;
    assert!(keep("2090-10-05", "2090-10-07").await.refused(100003).contains("2090-10-06"));
    keep("2090-10-06", "2090-10-08").await.ok();
    assert_has(&hold.read().await, flags(false));

    fleet.move_the_order("2090-10-05").await;
    assert_has(&hold.read().await, flags(true));
    fleet.move_the_order("2090-10-01").await;
    assert_has(&hold.read().await, flags(false));
}

#[tokio::test]
async fn changing_the_days_starts_a_generation_with_a_notice_of_its_own() {
    let fleet = Fleet::start().await;
    let hold = fleet.hold_for_an_order().await;
    let old_link = format!("/v3/driver/holds/{}", fleet.token_of(&hold));
    let unanswered = json!({"version": hold.read().await["version"]});
    fleet.answer_by_link(&hold, "ACCEPTED").await;
    fleet.manager.post(HOLD, hold.crew.trip(8, 9)).await.ok();
    fleet.move_the_order("2090-10-02").await;
    let days = json!({"from": "2090-10-01", "to": "2090-10-04"});
    let change = |fields| fleet.manager.post(&hold.path("/change-dates"), with(days.clone(), fields));

    change(unanswered).await.refused(100003);
    change(json!({"orderFrom": "2090-10-01", "orderTo": "2090-10-03"})).await.refused(100003);
    change(json!({"to": "2090-10-08"})).await.refused(811001);
    let moved = Hold::of(&fleet.manager, hold.crew, change(json!({})).await.ok());
    change(json!({})).await.refused(809402);

    let state = json!({"notificationGeneration": "2", "assignmentStatus": "HOLDING", "orderMoved": false});
    assert_has(&moved.read().await, with(days.clone(), state));
    fleet.anonymous().get(&old_link).await.refused(100003);
    let names_the_days = |call: &Value| call["text"].as_str().unwrap().contains("2090-10-01 至 2090-10-04");
    eventually("the new notice", || async { fleet.calls_to(&moved).iter().any(names_the_days) }).await;
    fleet.sql.assert_invariants().await;
}

#[tokio::test]
async fn the_drivers_link_names_the_company_the_trip_and_whom_to_ring_but_no_guest() {
    let fleet = Fleet::start().await;
    fleet.sql.set("fleet.company_name", "示例旅行社").await;
    fleet.sql.set("fleet.contact_phone", "0000-0000000").await;
    let link = format!("/v3/driver/holds/{}", fleet.token_of(&fleet.hold_for_an_order().await));
    let trip = fleet.anonymous().get(&link).await.ok();
    assert_has(
        &trip,
        json!({"companyName": "示例旅行社", "contactName": "车务", "contactPhone": "0000-0000000", "orderNo": "YN-1",
            "guestCount": 1, "orderChanged": false,
            "nights": [{"stayDate": "2090-10-01", "city": "丽江"}, {"stayDate": "2090-10-02", "city": "大理"}]}),
    );
    assert!(!trip.to_string().contains("示例客人"));

    fleet.move_the_order("2090-11-01").await;
    assert_has(&fleet.anonymous().get(&link).await.ok(), json!({"orderChanged": true, "nights": []}));
}
