//! All the traffic here is simulated.

use serde_json::json;

use super::*;

fn wandering_path() -> Vec<Value> {
    (0..40)
        .map(f64::from)
        .map(|n| json!({"x": n * 9.0 + 30.0 * (n / 2.0).sin(), "y": 80.0 * (n / 3.0).cos()}))
        .collect()
}

fn straight_path() -> Vec<Value> {
    (0..40).map(|n| json!({"x": n * 5, "y": 100})).collect()
}

/// Quotes, lets `pause` pass, and orders.
async fn buy(shop: &Shop, buyer: &Caller, pause: &str, signals: Value) -> Answer {
    let after = async |interval: &str| shop.sql.stop_clock(shop.time(interval).await.as_str().unwrap()).await;
    after("0 s").await;
    let quote = shop.quote(buyer, shop.stay(1, 1)).await.ok();
    after(pause).await;
    shop.order(buyer, with(shop.stay(1, 1), json!({"quoteToken": quote["quoteToken"], "signals": signals}))).await
}

async fn enforcing() -> Shop {
    let shop = Shop::start().await;
    shop.change("", json!({"screening": "ENFORCE"})).await.ok();
    shop
}

#[tokio::test]
async fn touch_mouse_keyboard_and_screen_reader_users_all_pass() {
    let shop = enforcing().await;
    let touch = json!({"path": straight_path(), "clickIntervalsMs": [900, 400, 1700, 650], "priceMs": 0, "pageMs": 9000,
        "locations": ["上海", "香港"]});
    let mouse = json!({"path": wandering_path(), "clickIntervalsMs": [700, 1300], "priceMs": 1500, "pageMs": 6000});
    let keyboard = json!({"path": [], "clickIntervalsMs": [33, 33, 33, 33, 33], "priceMs": 0, "pageMs": 4000});
    for signals in [touch, mouse, keyboard, Value::Null] {
        buy(&shop, &shop.buyer().await, "3 s", signals).await.ok();
    }
}

#[tokio::test]
async fn a_script_is_refused_only_when_enforcing_and_not_on_the_allow_list() {
    let shop = enforcing().await;
    let (script, patient) = (shop.buyer().await, shop.buyer().await);
    buy(&shop, &script, "499 ms", json!({"path": wandering_path()})).await.refused(810_005);
    shop.order(&script, shop.stay(1, 1)).await.refused(810_005);
    let borrowed = shop.quote(&patient, shop.stay(1, 1)).await.ok();
    let regular =
        json!({"path": straight_path(), "clickIntervalsMs": [100, 100, 101, 100], "priceMs": 0, "pageMs": 3000});
    buy(&shop, &patient, "3 s", regular).await.refused(810_005);
    shop.order(&script, with(shop.stay(1, 1), json!({"quoteToken": borrowed["quoteToken"]}))).await.refused(810_005);
    shop.order(&patient, with(shop.stay(2, 1), json!({"quoteToken": borrowed["quoteToken"]}))).await.refused(810_005);
    assert_eq!(shop.held().await[0], 0);

    shop.revenue.put(&format!("{ADMIN}/members/{}/trusted", script.id), json!({"trusted": true})).await.ok();
    shop.order(&script, shop.stay(1, 1)).await.ok();
    for mode in ["RECORD", "OFF"] {
        shop.change("", json!({"screening": mode})).await.ok();
        shop.order(&shop.buyer().await, shop.stay(1, 1)).await.ok();
    }
    let mut suspects = column(&shop.revenue.get(&shop.path("/screened")).await.ok()["records"], "orderNo");
    suspects.retain(|order| order != "null");
    assert_eq!(suspects.len(), 2, "the trusted one and the recorded one");
    assert_eq!(shop.sql.count("sale.screening_refusal").await, 2);
}

#[tokio::test]
async fn only_the_exact_fingerprint_is_blocked() {
    let shop = enforcing().await;
    let replayed = |price_ms: i32| json!({"path": wandering_path(), "priceMs": price_ms, "pageMs": 5000});
    let order = order_no(buy(&shop, &shop.buyer().await, "3 s", replayed(2000)).await);
    let summary = shop.revenue.get(&format!("{ADMIN}/orders/{order}")).await.ok()["summary"].take();
    let blocked = format!("{ADMIN}/blocked-fingerprints/{}", summary["fingerprint"].as_str().unwrap());
    shop.revenue.put(&blocked, json!({"reason": "同一脚本"})).await.ok();
    assert_eq!(shop.revenue.get(&format!("{ADMIN}/blocked-fingerprints")).await.ok()["total"], 1);

    let another_phone = shop.buyer().await;
    buy(&shop, &another_phone, "4 s", replayed(2000)).await.refused(810_005);
    buy(&shop, &shop.buyer().await, "3 s", replayed(2100)).await.ok();
    shop.revenue.delete(&blocked).await.ok();
    buy(&shop, &another_phone, "3 s", replayed(2000)).await.ok();
    shop.revenue.delete(&format!("{ADMIN}/blocked-fingerprints/zz")).await.refused_for("fingerprint");
}
