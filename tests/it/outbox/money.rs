//! Payments and refunds: accepted is not yet paid.

use serde_json::{Value, json};

use super::{Outbox, assert_state};
use crate::support::partner::{Manner, Service};
use crate::support::{Answer, HTTP};

fn paid(key: &str, amount: f64) -> Value {
    json!({"type": "payment", "key": key, "status": "SUCCEEDED", "amount": amount, "reference": "T1"})
}

#[tokio::test]
async fn the_pay_page_calls_back_and_a_payment_is_heard_once() {
    let (outbox, partner) = Outbox::start().await;
    let (id, key) = outbox.open_payment(1).await;
    assert_eq!(partner.forge_call_back(paid(&key, 890.15)).await, 401);
    let signer = standardwebhooks::Webhook::new(partner.secret()).unwrap();
    for at in [jiff::Timestamp::now().as_second() - 360, i64::MIN] {
        let body = paid(&key, 890.15).to_string();
        let request = outbox.app.anonymous().request(reqwest::Method::POST, "/v3/callbacks/payment");
        let request = request.header("webhook-signature", signer.sign("old", at, body.as_bytes()).unwrap());
        Answer::to(request.header("webhook-id", "old").header("webhook-timestamp", at).body(body)).await.refused(401);
    }
    for malformed in [json!({"type": "payment", "key": key}), paid("\0", 1.0), paid(&key, 1e13)] {
        assert_eq!(partner.call_back(malformed).await, 400);
    }
    assert_eq!(outbox.heard(id).await, ["ACCEPTED"]);

    let pay_url = outbox.event(id).await["reply"]["pay_url"].clone();
    let page = HTTP.post(pay_url.as_str().unwrap()).send().await.unwrap().text().await.unwrap();
    assert!(page.contains("已支付") && page.contains("¥890.15"), "{page}");
    let completed = outbox.event(id).await;
    assert_eq!(completed["completion"], "COMPLETED");
    assert_eq!(partner.call_back(paid(&key, 890.15)).await, 200);
    assert_eq!(partner.call_back(json!({"type": "payment", "key": key, "status": "FAILED"})).await, 200);
    assert_eq!(outbox.event(id).await, completed);
    assert_eq!(outbox.heard(id).await, ["ACCEPTED", "COMPLETED"]);
}

#[tokio::test]
async fn a_callback_that_meets_a_lock_is_asked_for_again() {
    let (outbox, partner) = Outbox::start().await;
    let (id, key) = outbox.open_payment(1).await;
    outbox.app.sql.set("house.lock_wait", "50ms").await;
    outbox.app.sql.run("begin; select from outbox.event for update").await;
    assert_eq!(partner.call_back(paid(&key, 890.15)).await, 503);
    outbox.app.sql.run("commit").await;
    assert_eq!(outbox.event(id).await["completion"], "AWAITED");
}

#[tokio::test]
async fn a_wrong_amount_or_an_unknown_key_is_an_anomaly_and_no_payment() {
    let (outbox, partner) = Outbox::start().await;
    let (id, key) = outbox.open_payment(1).await;
    let near_miss = format!("{}{}", &key[..12], "0".repeat(20));
    for callback in [paid(&key, 0.01), paid(&key, 0.01), paid(&near_miss, 890.15), paid(&near_miss, 890.15)] {
        assert_eq!(partner.call_back(callback).await, 200);
    }
    assert_eq!(outbox.open_anomalies().await, ["WRONG_AMOUNT", "STRAY_CALLBACK"]);
    assert_eq!(outbox.heard(id).await, ["ACCEPTED"]);
    partner.wait_for_calls(Service::Webhooks, 2).await;
    outbox.settle(id, "ACCEPTED").await;
    assert_eq!(outbox.heard(id).await, ["ACCEPTED", "COMPLETED"]);
}

#[tokio::test]
async fn a_payment_with_no_callback_is_found_by_polling_or_by_closing_it() {
    let (outbox, partner) = Outbox::start().await;
    let (closed, key) = outbox.open_payment(1).await;
    partner.pay(&key);
    let closure = outbox.undo("close", 1, closed, json!({})).await;
    assert_eq!(outbox.until(closure, "outcome = 'REFUSED'").await["reply"], json!({"paid": true}));
    outbox.heard(closure).await;
    let order: String = outbox.app.sql.value("select string_agg(news, ' ' order by id) from test.heard").await;
    assert_eq!(order, "ACCEPTED COMPLETED REFUSED");

    let (polled, key) = outbox.open_payment(2).await;
    outbox.look_up_soon(polled).await;
    assert_eq!(outbox.until(polled, "lookups = 1").await["completion"], "AWAITED");
    partner.pay(&key);
    outbox.app.sql.advance_clock("20 minutes").await;
    outbox.until(polled, "completion = 'COMPLETED'").await;
}

#[tokio::test]
async fn a_refused_closure_is_not_taken_for_closed_because_the_log_is_late() {
    let (outbox, partner) = Outbox::start().await;
    let (id, key) = outbox.open_payment(1).await;
    partner.pay(&key);
    partner.hide_log(true);
    let closure = outbox.undo("close", 1, id, json!({})).await;
    assert_state(&outbox.until(closure, "outcome is not null").await, "PENDING", "REFUSED");
    assert_eq!(outbox.event(id).await["completion"], "AWAITED");
}

#[tokio::test]
async fn a_closure_whose_reply_is_lost_is_found_and_a_late_payment_is_still_heard() {
    let (outbox, partner) = Outbox::start().await;
    let (id, key) = outbox.open_payment(1).await;
    outbox.hurry().await;
    partner.next(Service::Closures, [Manner::Drop, Manner::LoseReply]);
    outbox.until(outbox.undo("close", 1, id, json!({})).await, "outcome = 'ACCEPTED'").await;
    assert_eq!(outbox.heard(id).await, ["ACCEPTED", "ABORTED"]);
    partner.call_back(paid(&key, 890.15)).await;
    assert_eq!(outbox.heard(id).await, ["ACCEPTED", "ABORTED", "COMPLETED"]);
}

#[tokio::test]
async fn a_refund_pays_out_once_and_is_followed_until_it_has() {
    let (outbox, partner) = Outbox::start().await;
    let (payment, key) = outbox.open_payment(1).await;
    partner.pay(&key);
    partner.next(Service::Refunds, [Manner::LoseReply]);
    let id = outbox.undo("refund", 1, payment, json!({"amount": 890.15})).await;
    let refund_key = outbox.until(id, "outcome = 'UNKNOWN'").await["key"].as_str().unwrap().to_owned();
    assert_eq!(outbox.app.sql.count("ops.anomalies where severity = 'CRITICAL' and amount = 890.15").await, 1);
    partner.set_status(Service::Refunds, &refund_key, "PENDING");
    outbox.look_up_soon(id).await;
    assert_state(&outbox.until(id, "completion = 'AWAITED'").await, "SUCCESS", "ACCEPTED");

    outbox.app.sql.advance_clock("8 days").await;
    outbox.until(id, "lookups = 1").await;
    assert_eq!(outbox.open_anomalies().await, ["REFUND_OVERDUE"]);
    partner.call_back(json!({"type": "refund", "key": refund_key, "status": "FAILED"})).await;
    assert_eq!(outbox.open_anomalies().await, ["REFUND_ABORTED"]);
    assert_eq!(outbox.heard(id).await, ["UNKNOWN", "ACCEPTED", "ABORTED"]);
    assert_eq!(partner.calls(Service::Refunds), [json!({"key": refund_key, "payment_key": key, "amount": 890.15})]);
}
