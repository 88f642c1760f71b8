use serde_json::json;

use super::*;
use crate::support::fuzz;
use crate::support::partner::{Manner, Service};

async fn unpaid() -> (Shop, String) {
    let shop = Shop::with(&["payment"]).await;
    let order = shop.unpaid(shop.stay(1, 2)).await;
    (shop, order)
}

/// The order's state, what we have recorded as received and refunded, and how many refunds the partner has made.
async fn assert_money(shop: &Shop, order: &str, expected: (&str, i64, i64, usize)) {
    shop.quiet().await;
    let payments = format!("ops.sale_payments where order_no = '{order}'");
    let (received, refunded) =
        (shop.sql.count(&payments).await, shop.sql.count(&format!("{payments} and refunded_at is not null")).await);
    let status = shop.status(order).await;
    assert_eq!((status.as_str(), received, refunded, shop.partner.records(Service::Refunds).len()), expected);
    assert_eq!(shop.held().await[0], i32::from(status != "CANCELLED"));
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_callback_that_comes_twice_is_one_payment() {
    let (shop, order) = unpaid().await;
    let callback = shop.callback(&order).await;
    assert!(shop.partner.pay(callback["key"].as_str().unwrap()));
    tokio::join!(shop.partner.call_back(callback.clone()), shop.partner.call_back(callback.clone()));
    shop.partner.call_back(callback).await;
    assert_money(&shop, &order, ("PMS_CONFIRMING", 1, 0, 0)).await;
}

#[tokio::test]
async fn a_forged_callback_pays_nothing() {
    let (shop, order) = unpaid().await;
    assert_eq!(shop.partner.forge_call_back(shop.callback(&order).await).await, 401);
    assert_money(&shop, &order, ("PAYING", 0, 0, 0)).await;
}

#[tokio::test]
async fn a_payment_whose_callback_never_comes_is_found() {
    let (shop, order) = unpaid().await;
    assert!(shop.partner.pay(&shop.key(&order, "open_payment").await));
    shop.sql.advance_clock("1 min").await;
    shop.wait_for(&order, "PMS_CONFIRMING").await;
    assert_money(&shop, &order, ("PMS_CONFIRMING", 1, 0, 0)).await;
}

#[tokio::test]
async fn the_wrong_amount_confirms_nothing_and_goes_to_a_person() {
    let (shop, order) = unpaid().await;
    shop.partner.call_back(with(shop.callback(&order).await, json!({"amount": 0.01}))).await;
    assert_money(&shop, &order, ("PAYING", 0, 0, 0)).await;
    assert_eq!(shop.open_anomalies().await, ["WRONG_AMOUNT"]);

    shop.settle_anomaly("WRONG_AMOUNT", "ACCEPTED").await.ok();
    assert_money(&shop, &order, ("PMS_CONFIRMING", 1, 0, 0)).await;
}

#[tokio::test]
async fn an_unpaid_order_keeps_its_rooms_until_its_payment_is_closed() {
    let (shop, order) = unpaid().await;
    shop.sql.advance_clock("14 min").await;
    shop.run_job("sale.expire_orders").await;
    assert_money(&shop, &order, ("PAYING", 0, 0, 0)).await;

    shop.partner.next(Service::Closures, [Manner::Drop]);
    shop.sql.advance_clock("61 s").await;
    shop.partner.wait_for_calls(Service::Closures, 1).await;
    assert_money(&shop, &order, ("PAYING", 0, 0, 0)).await;
    assert!(shop.read(&order).await["payUrl"].is_null());

    shop.sql.advance_clock("1 hour").await;
    shop.wait_for(&order, "CANCELLED").await;
    assert_money(&shop, &order, ("CANCELLED", 0, 0, 0)).await;
    assert_eq!(shop.read(&order).await["cancelReason"], "EXPIRED");
    assert!(!shop.partner.pay(&shop.key(&order, "open_payment").await));
}

#[tokio::test]
async fn a_payment_that_gets_in_before_the_closing_stands() {
    let (shop, order) = unpaid().await;
    shop.sql.run("select ops.pause_kind('sale.close_payment', 'test')").await;
    shop.sql.advance_clock("16 min").await;
    shop.run_job("sale.expire_orders").await;
    assert!(shop.partner.pay(&shop.key(&order, "open_payment").await));
    shop.sql.run("select ops.resume_kind('sale.close_payment')").await;
    shop.wait_for(&order, "PMS_CONFIRMING").await;
    shop.quiet().await;
    assert!(shop.read(&order).await["cancelReason"].is_null());
    assert_money(&shop, &order, ("PMS_CONFIRMING", 1, 0, 0)).await;
}

#[tokio::test]
async fn payments_that_race_their_expiry_either_stand_or_were_never_made() {
    let shop = Shop::with(&["payment"]).await;
    let mut orders = Vec::new();
    for _ in 0..10 {
        let order = shop.unpaid(shop.stay(1, 1)).await;
        orders.push((shop.callback(&order).await, order));
    }
    shop.sql.advance_clock("15 min").await;
    let mut paid = Vec::new();
    for (n, (callback, _)) in orders.iter().enumerate() {
        if n == 3 {
            shop.run_job("sale.expire_orders").await;
        }
        paid.push(shop.partner.pay(callback["key"].as_str().unwrap()));
        if paid[n] {
            shop.partner.call_back(callback.clone()).await;
        }
    }
    shop.sql.wait_until("not exists (select from ops.sale_orders where status = 'PAYING')").await;
    for ((_, order), paid) in orders.iter().zip(&paid) {
        assert_eq!(shop.status(order).await, if *paid { "PMS_CONFIRMING" } else { "CANCELLED" });
    }
    assert_eq!(shop.sql.count("ops.sale_payments").await as usize, paid.iter().filter(|&&paid| paid).count());
    assert!(shop.partner.calls(Service::Refunds).is_empty());
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_payment_after_cancellation_is_refunded_once_even_if_the_reply_is_lost() {
    let (shop, order) = unpaid().await;
    shop.hurry().await;
    shop.sql.run("select ops.pause_kind('sale.close_payment', 'test')").await;
    shop.partner.next(Service::Refunds, [Manner::LoseReply]);
    assert_eq!(shop.settle(&order, "cancel").await.ok()["status"], "CANCELLED");
    shop.pay_online(&order).await;
    shop.partner.call_back(shop.callback(&order).await).await;
    shop.sql.run("select ops.resume_kind('sale.close_payment')").await;
    shop.sql.wait_until("select refund_status = 'REFUNDED' from ops.sale_payments").await;
    assert_money(&shop, &order, ("CANCELLED", 1, 1, 1)).await;
    assert_eq!(shop.partner.records(Service::Refunds)[0]["amount"].to_string(), "1000.00");
}

#[tokio::test]
async fn an_order_paid_by_hand_and_online_gets_the_second_payment_back() {
    let (shop, order) = unpaid().await;
    shop.sql.run("select ops.pause_kind('sale.close_payment', 'test')").await;
    shop.mark_paid(&order, "现金").await.ok();
    shop.pay_online(&order).await;
    shop.sql.run("select ops.resume_kind('sale.close_payment')").await;
    assert_money(&shop, &order, ("PMS_CONFIRMING", 2, 1, 1)).await;
}

#[tokio::test]
async fn a_payment_that_cannot_be_opened_frees_the_rooms() {
    let shop = Shop::with(&["payment"]).await;
    shop.partner.next(Service::Payments, [Manner::Refuse, Manner::LoseReply]);
    let refused = order_no(shop.order(&shop.buyer().await, shop.stay(1, 1)).await);
    assert_money(&shop, &refused, ("CANCELLED", 0, 0, 0)).await;

    shop.partner.hide_log(true);
    shop.partner.always(Service::Payments, Manner::LoseReply);
    let unknown = order_no(shop.order(&shop.buyer().await, shop.stay(1, 1)).await);
    assert_money(&shop, &unknown, ("CREATING", 0, 0, 0)).await;
    shop.sql.advance_clock("6 min").await;
    shop.wait_for(&unknown, "CANCELLED").await;
    assert_eq!(shop.partner.records(Service::Closures).len(), 1);
    assert_money(&shop, &unknown, ("CANCELLED", 0, 0, 0)).await;
}

#[tokio::test]
async fn a_partner_that_refuses_every_payment_is_reported_until_it_opens_one() {
    let shop = Shop::with(&["payment"]).await;
    shop.partner.next(Service::Payments, [Manner::Refuse; 3]);
    for expected in ["", "", "SALE_PAYMENTS_REFUSED", ""] {
        shop.order(&shop.buyer().await, shop.stay(1, 1)).await.ok();
        shop.quiet().await;
        shop.run_job("sale.watch_payments").await;
        assert_eq!(shop.open_anomalies().await.concat(), expected);
    }
}

#[tokio::test]
async fn a_refund_that_was_given_up_and_comes_after_all_is_not_lost_from_sight() {
    for (is_made_by_hand, expected) in [(false, ""), (true, "SALE_REFUNDED_TWICE")] {
        let (shop, order) = unpaid().await;
        shop.pay_online(&order).await;
        shop.partner.next(Service::Refunds, [Manner::LoseReply]);
        shop.settle(&order, "cancel").await.ok();
        shop.quiet().await;
        shop.settle_anomaly("OUTCOME_UNKNOWN", "REFUSED").await.ok();
        assert_eq!(shop.open_anomalies().await, ["SALE_REFUND_DUE"]);
        if is_made_by_hand {
            shop.settle_anomaly("SALE_REFUND_DUE", "REFUNDED").await.ok();
        }

        let refund = json!({"type": "refund", "key": shop.key(&order, "refund").await});
        for _ in 0..2 {
            shop.partner.call_back(with(shop.callback(&order).await, refund.clone())).await;
        }
        assert_money(&shop, &order, ("CANCELLED", 1, 1, 1)).await;
        assert_eq!(shop.open_anomalies().await.concat(), expected);
    }
}

#[tokio::test]
async fn a_signed_callback_is_never_a_500_however_it_is_damaged() {
    let (shop, order) = unpaid().await;
    let (mut rng, rounds) = fuzz::seeded();
    let usual = with(shop.callback(&order).await, json!({"reference": "R-1"}));
    let odd = ["1e999999", "-1", "1e-999", "99999999999999999999", "0.001", "null", "[]", "{}", "true", r#""\u0000""#];
    for _ in 0..rounds * 5 {
        let mut body = usual.clone();
        for _ in 0..2 {
            body[["type", "key", "status", "amount", "reference"][rng.usize(..5)]] = match rng.u8(..3) {
                0 => json!(fuzz::scribble(&mut rng)),
                1 => json!(fuzz::scribble(&mut rng).repeat(1000)),
                _ => serde_json::from_str(odd[rng.usize(..odd.len())]).unwrap(),
            };
        }
        assert!(shop.partner.call_back(body.clone()).await < 500, "{body}\n{}", shop.server.log());
    }
    shop.quiet().await;
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn money_taken_by_hand_is_refunded_by_hand() {
    let shop = Shop::start().await;
    let (paid, late) = (shop.paid_by_hand(shop.stay(1, 1)).await, shop.unpaid(shop.stay(1, 1)).await);
    shop.settle(&paid, "cancel").await.ok();
    shop.settle(&paid, "cancel").await.refused(100_003);
    shop.sql.advance_clock("16 min").await;
    shop.wait_for(&late, "CANCELLED").await;
    for _ in 0..2 {
        assert!(shop.mark_paid(&late, "迟到的转账").await.refused(100_003).contains("待退款"));
    }
    assert_eq!(shop.open_anomalies().await, ["SALE_REFUND_DUE"; 2]);

    let due = shop.finance.get(&format!("{ADMIN}/payments?refundStatus=BY_HAND")).await.ok();
    assert_eq!(column(&due["records"], "refundReason"), ["LATE", "CANCELLED"]);
    let path = format!("{ADMIN}/payments/{}/mark-refunded", id(&due["records"][0]["paymentId"]));
    shop.finance.post(&path, json!({"reference": "退-1"})).await.ok();
    shop.finance.post(&path, json!({"reference": "退-2"})).await.refused(810_010);
    shop.settle_anomaly("SALE_REFUND_DUE", "REFUNDED").await.ok();
    assert_money(&shop, &paid, ("CANCELLED", 1, 1, 0)).await;
    assert!(shop.open_anomalies().await.is_empty());
}

#[tokio::test]
async fn a_buyer_who_gives_an_order_up_can_order_again_once_its_payment_is_closed() {
    let shop = Shop::with(&["payment"]).await;
    let buyer = shop.buyer().await;
    let order = order_no(shop.order(&buyer, shop.stay(1, 1)).await);
    shop.wait_for(&order, "PAYING").await;
    shop.partner.next(Service::Closures, [Manner::Hold]);
    buyer.post(&format!("/v3/sale/orders/{order}/cancel"), Value::Null).await.ok();
    shop.partner.wait_for_calls(Service::Closures, 1).await;
    shop.order(&buyer, shop.stay(1, 1)).await.refused(810_013);
    shop.partner.release();
    shop.wait_for(&order, "CANCELLED").await;
    assert_ne!(order_no(shop.order(&buyer, shop.stay(1, 1)).await), order);
}
