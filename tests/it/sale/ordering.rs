use futures_util::future::join_all;
use serde_json::json;

use super::*;
use crate::support::partner::Service;

#[tokio::test]
async fn ten_clicks_make_one_order_and_one_set_of_messages() {
    let shop = Shop::with(EVERY_PARTNER).await;
    let other = shop.another_instance();
    let buyer = shop.buyer().await;
    let stay = with(shop.stay(1, 2), json!({"remark": "要高楼层"}));
    let clicks = (0..10).map(|n| shop.order(&buyer.at([&shop.server.base, &other.base][n % 2]), stay.clone()));
    let orders: Vec<String> = join_all(clicks).await.into_iter().map(order_no).collect();
    let order = &orders[0];
    assert_eq!(orders, vec![order.clone(); 10]);

    shop.wait_for(order, "PAYING").await;
    let seen = buyer.get(&format!("/v3/sale/orders/{order}")).await.ok();
    assert!(seen["payUrl"].as_str().unwrap().starts_with(&shop.partner.url()));
    shop.pay_online(order).await;
    shop.wait_for(order, "CONFIRMED").await;
    assert_eq!(shop.order(&buyer, stay).await.ok()["status"], "CONFIRMED");

    let texts = async |after: &str| {
        shop.sql.advance_clock(after).await;
        shop.quiet().await;
        shop.partner.calls(Service::Messages).len()
    };
    shop.quiet().await;
    assert_eq!([texts("27 days").await, texts("3 days").await, texts("3 days").await], [1, 2, 3]);
    for (message, words) in shop.partner.calls(Service::Messages).iter().zip(["已确认", "入住提醒", "住得怎么样"])
    {
        assert!(message["text"].as_str().unwrap().contains(words), "{message}");
    }
    let [reservation] = &shop.partner.calls(Service::Reservations)[..] else { panic!("not one reservation") };
    assert_eq!(reservation["room_type_code"], PMS_CODE);
    assert_eq!([&reservation["order_id"], &reservation["special_request"]], [order, "要高楼层"]);
    assert_eq!(shop.partner.calls(Service::Payments).len(), 1);
    assert_eq!(column(&json!(shop.partner.calls(Service::Webhooks)), "type"), ["order.confirmed"]);
    assert_eq!(shop.held().await, [1, 1, 0, 0, 0, 0]);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn with_no_partner_a_person_does_each_step() {
    let shop = Shop::start().await;
    let placed = shop.order(&shop.buyer().await, shop.stay(1, 2)).await.ok();
    assert_eq!((placed["status"].as_str(), placed["total"].to_string()), (Some("PAYING"), "1000.00".into()));
    let order = placed["orderNo"].as_str().unwrap();

    shop.settle(order, "confirm").await.refused(810_010);
    assert!(shop.mark_paid(order, "转账-1").await.ok().is_null());
    shop.mark_paid(order, "转账-1").await.ok();
    shop.mark_paid(order, "转账-2").await.refused(810_010);
    assert_eq!(shop.status(order).await, "PMS_CONFIRMING");
    shop.settle(order, "rebook").await.refused(810_010);
    shop.settle(order, "confirm").await.ok();

    let detail = shop.finance.get(&format!("{ADMIN}/orders/{order}")).await.ok();
    assert_eq!(column(&detail["history"], "to"), ["PMS_CONFIRMING", "CONFIRMED"]);
    assert_eq!(column(&detail["history"], "actorName"), ["财务", "收益经理"]);
    assert_eq!((detail["calls"].clone(), column(&detail["payments"], "amount")), (json!([]), vec!["1000.00".into()]));
    let phone: String = shop.sql.value("select phone from sale.member").await;
    let found = shop.revenue.get(&format!("{ADMIN}/orders?keyword={phone}&status=CONFIRMED")).await;
    assert_eq!(found.ok()["records"][0]["order"]["reservation"], "H-1");
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_member_has_one_live_order_per_date_and_can_buy_again_after_a_cancellation() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await;
    shop.change("", json!({"roomsPerOrder": 10})).await.ok();
    let first = order_no(shop.order(&buyer, shop.rooms(1, 2, 10)).await);
    assert_eq!(order_no(shop.order(&buyer, shop.rooms(1, 2, 10)).await), first, "though it is sold out by now");
    assert!(shop.order(&buyer, shop.stay(1, 3)).await.refused(810_006).contains(&first));
    shop.order(&buyer, shop.stay(3, 1)).await.ok();

    let cancelled = buyer.post(&format!("/v3/sale/orders/{first}/cancel"), Value::Null).await.ok();
    assert_eq!(cancelled["status"], "CANCELLED");
    assert_eq!(shop.held().await, [0, 0, 1, 0, 0, 0]);
    assert_ne!(order_no(shop.order(&buyer, shop.rooms(1, 2, 10)).await), first);
    assert_eq!(buyer.get("/v3/sale/orders?pageSize=2").await.ok()["total"], 3);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_idempotency_key_outlives_a_cancellation() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await.with_header("idempotency-key", "k");
    let placed = shop.order(&buyer, shop.stay(1, 1)).await.ok();
    let repeater = Caller::anonymous(&buyer.base).with_token(buyer.token.as_ref().unwrap());
    let repeater = repeater.with_header("idempotency-key", "another");
    assert_eq!(shop.order(&repeater, shop.stay(1, 1)).await.ok(), placed);
    shop.settle(placed["orderNo"].as_str().unwrap(), "cancel").await.ok();

    assert_eq!(shop.order(&repeater, shop.stay(1, 1)).await.ok(), placed);
    let waiting_list = format!("/v3/sale/campaigns/{}/waiting-list", shop.campaign);
    let waiter = shop.buyer().await.with_header("idempotency-key", "k");
    shop.change("", json!({"roomsPerOrder": 11})).await.ok();
    waiter.post(&waiting_list, shop.rooms(1, 1, 11)).await.ok();
    waiter.post(&waiting_list, shop.rooms(2, 1, 11)).await.refused_for("Idempotency-Key");
    assert_eq!(shop.order(&buyer, shop.stay(1, 1)).await.ok(), placed);
    shop.order(&buyer, shop.stay(2, 1)).await.refused_for("Idempotency-Key");
    assert_eq!(shop.held().await, [0; 6]);
    let another = shop.buyer().await.with_header("idempotency-key", "k");
    assert_ne!(shop.order(&another, shop.stay(1, 1)).await.ok(), placed);
}

#[tokio::test]
async fn a_bad_order_is_told_what_is_wrong_and_writes_nothing() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await;
    let order = async |fields: Value| shop.order(&buyer, with(shop.stay(1, 2), fields)).await;
    for (fields, named) in [
        (json!({"checkOut": shop.date(1)}), "checkOut"),
        (json!({"checkOut": shop.date(40)}), "checkOut"),
        (json!({"checkIn": "0001-01-01"}), "checkIn"),
        (json!({"checkOut": "9999-12-31"}), "checkOut"),
        (json!({"rooms": 0}), "rooms"),
        (json!({"rooms": i32::MAX}), "rooms"),
        (json!({"guests": -1}), "guests"),
        (json!({"guests": 7}), "guests"),
        (json!({"expectedTotal": null}), "expectedTotal"),
        (json!({"expectedTotal": "1000.001"}), "expectedTotal"),
        (json!({"remark": "长".repeat(201)}), "remark"),
        (json!({"remark": "a\0b"}), "remark"),
        (json!({"signals": {"path": vec![json!({"x": 1, "y": 1}); 501]}}), "signals.path"),
        (json!({"signals": {"path": "zigzag"}}), "signals.path"),
    ] {
        order(fields).await.refused_for(named);
    }
    order(json!({"remark": "x".repeat(40_000)})).await.refused(413);
    order(json!({"roomTypeId": "2"})).await.refused(810_002);
    order(json!({"checkOut": shop.date(NIGHTS + 2)})).await.refused(810_002);
    buyer.post("/v3/sale/campaigns/404/orders", shop.stay(1, 1)).await.refused(100_001);
    assert_eq!(shop.sql.count("ops.sale_orders").await, 0);

    let odd = json!({"path": [{"x": 1e300, "y": -1e300}, {"x": 0.5, "y": 0}],
        "clickIntervalsMs": [0, 0, 0, -1e30], "pageMs": 0});
    order(json!({"signals": odd, "quoteToken": "not one"})).await.ok();
}

#[tokio::test]
async fn psql_orders_by_the_same_rules_and_cannot_write_past_them() {
    let shop = Shop::start().await;
    let member = shop.buyer().await.id;
    let place = |total: i32| {
        let (campaign, check_in, check_out) = (shop.campaign, shop.date(1), shop.date(2));
        format!(
            "select sale.place_order({member}, 'direct', {campaign}, 1, '{check_in}', '{check_out}', 1, 1, {total})"
        )
    };
    assert!(shop.sql.refusal(&place(1)).await.message().starts_with("810004 "));
    assert_eq!(shop.sql.value::<Value>(&place(500)).await["status"], "PAYING");
    for write in
        ["update sale.room_order set total = 1", "update sale.channel_stock set taken = 0", "delete from sale.cap"]
    {
        assert!(shop.sql.refusal(write).await.hint().unwrap().starts_with("Call sale."));
    }
}
