use serde_json::json;

use super::*;

#[tokio::test]
async fn buyers_see_the_smallest_layer_and_take_all_their_nights_or_none() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await;
    shop.change("", json!({"dailyLimit": 8, "roomsPerOrder": 9})).await.ok();
    shop.set_quota("direct", 2, 2, 1).await.ok();
    shop.set_calendar(3, 3, json!({"total": 2})).await;
    shop.set_calendar(4, 4, json!({"stopSell": true})).await;
    shop.set_calendar(5, 5, json!({"unset": ["listPrice"]})).await;
    assert_eq!(shop.shown(&buyer).await, [8, 1, 2, 0, 0, 8]);
    assert_eq!(shop.quote(&buyer, shop.rooms(1, 3, 2)).await.ok()["roomsLeft"], 1);

    for stay in [shop.rooms(1, 1, 9), shop.rooms(1, 2, 2), shop.rooms(3, 1, 3), shop.stay(3, 2), shop.stay(5, 2)] {
        shop.order(&buyer, stay).await.refused(810_001);
    }
    assert_eq!(shop.held().await, [0; 6]);
    shop.order(&buyer, shop.stay(1, 3)).await.ok();
    assert_eq!(shop.shown(&buyer).await, [7, 0, 1, 0, 0, 8]);

    shop.change("", json!({"totalRoomNights": 2})).await.refused(810_008);
    shop.change("", json!({"totalRoomNights": 5, "unset": ["dailyLimit"]})).await.ok();
    assert_eq!(shop.shown(&buyer).await, [2, 0, 1, 0, 0, 2]);
    shop.set_quota("direct", 1, 2, 0).await.refused(810_008);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn hotels_city_tiers_and_extras_limit_a_sale_too() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await;
    let first = shop.unpaid(shop.stay(1, 2)).await;

    shop.change("/limits", json!({"hotels": [{"hotelId": "1", "roomNights": 5}]})).await.ok();
    assert_eq!(shop.shown(&buyer).await, [3; 6], "the order before the limit counts");
    let tiers = [("二线", "丽江", 4), ("一线", "昆明", 0)]
        .map(|(name, city, n)| json!({"name": name, "cities": [city], "roomNights": n}));
    shop.change("/limits", json!({"cityTiers": tiers})).await.ok();
    assert_eq!(shop.shown(&buyer).await, [2; 6]);

    let extras = json!([
        {"name": "早餐", "per": "GUEST_NIGHT", "dailyQuota": 4},
        {"name": "接机", "per": "STAY", "dailyQuota": 1}
    ]);
    shop.change("/limits", json!({"hotels": [], "cityTiers": [], "extras": extras})).await.ok();
    shop.order(&buyer, shop.stay(1, 1)).await.refused(810_001);
    shop.order(&buyer, with(shop.stay(2, 2), json!({"guests": 3}))).await.refused(810_001);
    let second = order_no(shop.order(&buyer, shop.stay(2, 2)).await);
    assert_eq!(shop.read(&second).await["extras"], json!(["早餐", "接机"]));
    shop.settle(&first, "cancel").await.ok();
    shop.order(&buyer, shop.stay(1, 1)).await.ok();

    shop.change("/limits", json!({"extras": []})).await.ok();
    assert_eq!(shop.read(&second).await["extras"], json!(["早餐", "接机"]), "an order keeps what it was sold");

    shop.change("/limits", json!({"hotels": [{"hotelId": "2", "roomNights": 5}]})).await.refused_for("hotelId");
    shop.change("/limits", json!({"cityTiers": [{"name": "x", "cities": ["丽水"], "roomNights": 5}]}))
        .await
        .refused_for("丽水");
    shop.change("/limits", json!({"extras": [{"name": "x", "per": "STAY", "dailyQuota": -1}]}))
        .await
        .refused_for("dailyQuota");
    shop.sql.assert_invariants().await;
}

async fn night_one(shop: &Shop, field: &str) -> Vec<String> {
    let stock = shop.revenue.get(&shop.path(&format!("/channel-stock?from={0}&to={0}", shop.date(1)))).await.ok();
    column(&stock["records"], field)
}

#[tokio::test]
async fn stock_is_shared_out_by_weight_as_things_change_and_in_full_each_day() {
    let shop = Shop::start().await;
    shop.revenue.post(&shop.path("/allocate"), Value::Null).await.ok();
    assert_eq!(night_one(&shop, "left").await, ["6", "4"]);

    let order = shop.paid_by_hand(shop.rooms(1, 1, 4)).await;
    shop.settle(&order, "confirm").await.ok();
    let unpaid = shop.unpaid(shop.stay(1, 1)).await;
    shop.run_job("sale.share_out_stock").await;
    assert_eq!(night_one(&shop, "left").await, ["1", "4"], "a channel's own sales move nothing");
    assert_eq!([night_one(&shop, "sold").await, night_one(&shop, "locked").await], [["4", "0"], ["1", "0"]]);

    shop.mark_paid(&unpaid, "2").await.ok();
    shop.sql.advance_clock("1 day").await;
    shop.run_job("sale.share_out_stock").await;
    assert_eq!(night_one(&shop, "left").await, ["3", "2"]);

    shop.set_calendar(1, 1, json!({"total": 16})).await;
    shop.run_job("sale.share_out_stock").await;
    assert_eq!(night_one(&shop, "left").await, ["7", "4"]);

    shop.revenue.put(&format!("{ADMIN}/channels/ota"), json!({"gmvWeight": 600})).await.ok();
    shop.run_job("sale.share_out_stock").await;
    assert_eq!(night_one(&shop, "left").await, ["1", "10"]);

    shop.set_quota("ota", 1, 1, 2).await.ok();
    shop.run_job("sale.share_out_stock").await;
    assert_eq!(night_one(&shop, "left").await, ["9", "2"], "a quota set by hand stays");
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn the_invariants_see_damage_to_each_layer_and_to_the_money() {
    let shop = Shop::start().await;
    let order = shop.paid_by_hand(shop.stay(1, 2)).await;
    shop.settle(&order, "confirm").await.ok();
    let cancel = "update sale.room_order set status = 'CANCELLED', cancelled_at = now(), cancel_reason = 'STAFF'";
    for (damage, invariant) in [
        ("update sale.cap set taken = 1", "marketing_stock_matches_orders"),
        ("update sale.channel_stock set taken = 0", "channel_stock_matches_orders"),
        ("delete from stock.hold", "sale_order_has_its_holds"),
        (cancel, "hold_has_its_sale_order"),
        (cancel, "refund_is_due_when_it_should_be"),
        ("update sale.room_order set lines = '[]'", "lines_sum_to_total"),
        ("update sale.room_order set status = 'NEED_MANUAL', confirmed_at = null", "stuck_order_is_in_the_ledger"),
        ("update sale.room_order set member_id = 404", "sale_order_names_what_exists"),
        ("update sale.payment set amount = 1", "paid_order_has_its_money"),
        ("update sale.payment set refund_due_at = now(), refund_reason = 'SEED'", "refund_is_under_way"),
    ] {
        shop.sql.run(&format!("begin; set local session_replication_role = replica; {damage}")).await;
        let found = shop.sql.count(&format!("ops.check_invariants() where invariant = '{invariant}'")).await;
        shop.sql.run("rollback").await;
        assert!(found > 0, "{invariant} missed: {damage}");
    }
    shop.sql.assert_invariants().await;
}
