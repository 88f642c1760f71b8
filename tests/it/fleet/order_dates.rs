//! A hold and the order that it is for.

use super::*;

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
