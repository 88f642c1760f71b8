use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::*;
use crate::support::partner::{Manner, Service};

async fn stage(shop: &Shop, stage: &str, reason: Option<&str>) -> Answer {
    shop.revenue.post(&shop.path("/stage"), json!({"stage": stage, "reason": reason})).await
}

async fn may_buy(shop: &Shop, buyer: &Caller) -> bool {
    let quote = shop.quote(buyer, shop.stay(1, 1)).await;
    assert!([200, 810_002].contains(&quote.code), "{quote:?}");
    quote.code == 200
}

#[tokio::test]
async fn a_draft_opens_only_with_its_rules_its_stock_and_its_pms_codes() {
    let mut shop = Shop::without_campaign(&["pms.sim"]).await;
    shop.campaign = id(&shop.draft(json!({"roomTypeIds": [1, 2], "pricing": null})).await.ok()["campaignId"]);
    assert_eq!(shop.revenue.get(&shop.path("")).await.ok()["lacks"], json!(["CHANNEL_STOCK", "PMS_CODES", "RULES"]));
    assert!(!may_buy(&shop, &shop.buyer().await).await);

    assert!(stage(&shop, "FULL", Some("急")).await.refused(810_007).contains("定价规则"));
    shop.change("/rules", json!({"pricing": []})).await.ok();
    assert!(stage(&shop, "STAFF", None).await.refused(810_007).contains("渠道库存"));
    shop.set_quota("direct", 1, 1, 1).await.ok();
    assert!(stage(&shop, "STAFF", None).await.refused(810_007).contains("大床房"));
    shop.sql.run("select stock.update_room_type(0, 2, p_pms_code => 'King')").await;

    stage(&shop, "SEED", None).await.refused_for("reason");
    for next in ["STAFF", "SEED", "CHANNEL"] {
        stage(&shop, next, None).await.ok();
    }
    stage(&shop, "FULL", None).await.refused_for("reason");
    shop.sql.advance_clock("24 hours").await;
    stage(&shop, "FULL", None).await.ok();
    stage(&shop, "DRAFT", None).await.ok();

    for (fields, named) in [
        (json!({"stayTo": shop.date(0)}), "stayTo"),
        (json!({"closesAt": "2001-01-01T00:00:00Z"}), "closesAt"),
        (json!({"totalRoomNights": -1}), "totalRoomNights"),
        (json!({"roomTypeIds": []}), "roomTypeIds"),
        (json!({"channels": []}), "channels"),
    ] {
        shop.draft(fields).await.refused_for(named);
    }
    shop.draft(json!({"channels": ["nowhere"]})).await.refused(100_001);
}

#[tokio::test]
async fn a_sale_warms_up_three_minutes_ahead_and_opens_two_seconds_late() {
    let mut shop = Shop::without_campaign(&["pms.sim"]).await;
    let (opens_at, closes_at) = (shop.time("1 hour").await, shop.time("2 hours").await);
    shop.campaign = shop.open_campaign(json!({"opensAt": opens_at, "closesAt": closes_at})).await;
    let buyer = shop.buyer().await;
    let offer = format!("/v3/sale/campaigns/{}", shop.campaign);
    let go_to = async |instant: &Value, offset: &str| {
        let at: String =
            shop.sql.value(&format!("select (timestamptz '{}' + '{offset}')::text", instant.as_str().unwrap())).await;
        shop.sql.stop_clock(&at).await;
        shop.run_job("sale.warm_up").await;
        shop.revenue.get(&shop.path("")).await.ok()["campaign"]["warmedAt"].is_string()
    };

    assert!(!go_to(&opens_at, "-181 s").await);
    shop.run_job("sale.check_stock").await;
    shop.quiet().await;
    let probes = shop.partner.calls(Service::Availability).len();
    assert!(go_to(&opens_at, "-179 s").await);
    shop.partner.wait_for_calls(Service::Availability, probes + 1).await;

    go_to(&opens_at, "1.999 s").await;
    shop.order(&buyer, shop.stay(1, 1)).await.refused(810_002);
    assert_eq!(buyer.get(&offer).await.ok()["state"], "NOT_OPEN");
    go_to(&opens_at, "2 s").await;
    assert_eq!(buyer.get("/v3/sale/campaigns").await.ok()[0]["state"], "OPEN");
    shop.order(&buyer, shop.stay(1, 1)).await.ok();
    go_to(&closes_at, "0 s").await;
    shop.order(&buyer, shop.stay(2, 1)).await.refused(810_002);
    assert_eq!(buyer.get(&offer).await.ok()["state"], "CLOSED");
}

#[tokio::test]
async fn each_stage_adds_an_audience() {
    let shop = Shop::start().await;
    shop.sql.set("sale.staff_email_domains", "example.com, example.org").await;
    let people = [
        shop.member("ota", json!({"email": "a@Example.org"})).await,
        shop.member("ota", json!({"facts": {"bookings30d": 3}})).await,
        shop.member("direct", json!({"email": "a@notexample.com"})).await,
        shop.member("ota", json!({"facts": {"bookings30d": 2}})).await,
    ];
    for (name, admitted) in [("STAFF", 1), ("SEED", 2), ("CHANNEL", 3), ("FULL", 4)] {
        stage(&shop, name, Some("测试")).await.ok();
        shop.change("", json!({"sharePercent": 100})).await.ok();
        let verdicts = join_all(people.iter().map(|buyer| may_buy(&shop, buyer))).await;
        assert_eq!(verdicts, [0, 1, 2, 3].map(|place| place < admitted), "{name}");
    }
    shop.change("", json!({"sharePercent": 0})).await.ok();
    assert_eq!(join_all(people.iter().map(|buyer| may_buy(&shop, buyer))).await, [true, false, false, false]);
    shop.change("", json!({"channels": ["direct"]})).await.ok();
    assert!(!may_buy(&shop, &people[0]).await);
}

#[tokio::test]
async fn a_share_admits_the_same_members_each_time_and_more_as_it_grows() {
    let shop = Shop::start().await;
    let buyers: Vec<Caller> = stream::iter(0..100).map(|_| shop.buyer()).buffered(8).collect().await;
    let admitted =
        async || -> Vec<bool> { stream::iter(&buyers).map(|buyer| may_buy(&shop, buyer)).buffered(8).collect().await };
    stage(&shop, "CHANNEL", None).await.ok();
    let fifth = admitted().await;
    assert!((10..=30).contains(&fifth.iter().filter(|&&is_in| is_in).count()));
    shop.change("", json!({"sharePercent": 50})).await.ok();
    let half = admitted().await;
    assert!(half != fifth && fifth.iter().zip(half).all(|(&was_in, is_in)| is_in || !was_in));
}

#[tokio::test]
async fn a_test_order_is_watermarked_reaches_no_hotel_and_gives_its_room_back() {
    let shop = Shop::with(EVERY_PARTNER).await;
    shop.sql.set("sale.staff_email_domains", "example.com").await;
    stage(&shop, "STAFF", None).await.ok();
    shop.partner.always(Service::Availability, Manner::Fail);
    let order =
        order_no(shop.order(&shop.member("direct", json!({"email": "a@example.com"})).await, shop.stay(1, 1)).await);
    shop.wait_for(&order, "PAYING").await;
    shop.pay_online(&order).await;
    shop.wait_for(&order, "CONFIRMED").await;
    shop.quiet().await;
    assert_eq!(shop.read(&order).await["kind"], "TEST");
    assert_eq!(shop.sql.count("sale.journal where entry = 'RECEIVABLE'").await, 0);
    assert!(shop.partner.calls(Service::Messages)[0]["text"].as_str().unwrap().contains("测试订单"));

    stage(&shop, "SEED", None).await.ok();
    shop.run_job("sale.clear_test_orders").await;
    shop.quiet().await;
    assert_eq!((shop.held().await[0], shop.partner.records(Service::Refunds).len()), (0, 1));
    assert!(shop.partner.calls(Service::Reservations).is_empty());
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_seed_member_pays_one_fen_and_gets_it_back() {
    let shop = Shop::with(EVERY_PARTNER).await;
    let regular = shop.buyer().await;
    for day in 2..=4 {
        let order = order_no(shop.order(&regular, shop.stay(day, 1)).await);
        shop.mark_paid(&order, "1").await.ok();
        shop.wait_for(&order, "CONFIRMED").await;
    }
    stage(&shop, "SEED", None).await.ok();
    shop.change("", json!({"sharePercent": 100})).await.ok();

    shop.quote(&regular, shop.rooms(1, 1, 2)).await.refused(810_003);
    let order = order_no(shop.order(&regular, with(shop.stay(1, 1), json!({"expectedTotal": 0.01}))).await);
    shop.wait_for(&order, "PAYING").await;
    shop.pay_online(&order).await;
    shop.wait_for(&order, "CONFIRMED").await;
    shop.quiet().await;
    assert_eq!(shop.read(&order).await["refunded"].to_string(), "0.01");
    shop.settle(&order, "cancel").await.ok();
    shop.wait_for(&order, "CANCELLED").await;
    assert_eq!(column(&json!(shop.partner.calls(Service::Refunds)), "amount"), ["0.01"]);
    let unbalanced = "(select from sale.journal j join ops.sale_orders o using (order_id) where o.kind = 'SEED'
        group by account having sum(amount) <> 0) accounts";
    assert_eq!(shop.sql.count(unbalanced).await, 0);
    shop.sql.assert_invariants().await;
}
