use serde_json::{Value, json};

use crate::support::desk::{Desk, TWIN, with};
use crate::support::id;

const ORDERS: &str = "/v3/admin/order/orders";

#[tokio::test]
async fn lists_show_each_scope_soonest_arrival_first() {
    let desk = Desk::start().await;
    let late = desk.enter(json!({"startDate": desk.date(9), "orderNo": "100%_A"})).await;
    let (early, mine) = (desk.enter(json!({"startDate": desk.date(-9)})).await, desk.claimed().await);

    for (query, expected, total) in [
        ("scope=pool", vec![early.id, late.id], 2),
        ("scope=mine", vec![mine.id], 1),
        ("scope=all&city=&status=", vec![early.id, mine.id, late.id], 3),
        ("scope=all&page=2&pageSize=2", vec![late.id], 3),
        ("scope=all&page=9", vec![], 3),
        ("keyword=%25_a", vec![late.id], 1),
    ] {
        let page = desk.owner.get(&format!("/v3/admin/order/hotel-requirements?{query}")).await.ok();
        let ids: Vec<i64> = page["records"].as_array().unwrap().iter().map(|each| id(&each["requirementId"])).collect();
        assert_eq!((ids, &page["total"]), (expected, &json!(total)), "{query}");
    }
    desk.owner.get("/v3/admin/order/hotel-requirements?scope=theirs").await.refused_for("scope");
    desk.owner.get("/v3/admin/order/hotel-requirements?pageSize=1001").await.refused_for("pageSize");
}

#[tokio::test]
async fn a_faulty_order_is_refused_whole() {
    let desk = Desk::start().await;
    desk.enter(json!({"orderNo": "A-1", "nights": [{"roomCount": 0}, {"city": "大理", "roomCount": 1}]})).await;
    let before = desk.fingerprint().await;

    desk.entry.post(ORDERS, with(desk.order_body(), json!({"orderNo": " A-1 "}))).await.refused(809003);
    for (fields, named) in [
        (json!({"orderNo": " "}), "orderNo"),
        (json!({"startDate": "2027-02-30"}), "startDate"),
        (json!({"nights": []}), "nights"),
        (json!({"nights": vec![json!({"city": "丽江", "roomCount": 1}); 367]}), "nights"),
        (json!({"nights": [{"city": "丽江", "roomCount": -1}]}), "nights[0].roomCount"),
        (json!({"nights": [{"roomCount": 1}]}), "nights[0].city"),
    ] {
        desk.entry.post(ORDERS, with(desk.order_body(), fields)).await.refused_for(named);
    }
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn a_cancel_returns_the_stock_at_once_and_keeps_the_owner() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2)]).await;
    requirement.confirm(1).await.ok();
    let by_entry = requirement.by(&desk.entry);

    desk.entry.post(&format!("{ORDERS}/{}/cancel", requirement.order_id), Value::Null).await.refused_for("reason");
    by_entry.cancel_order().await.ok();
    let read = requirement.read().await;
    assert_eq!((&read["status"], id(&read["claimerId"])), (&json!("CANCELLED"), desk.owner.id));
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    by_entry.cancel_order().await.refused(100003);
    desk.missing().by(&desk.entry).cancel_order().await.refused(100001);
    desk.sql.assert_invariants().await;
}
