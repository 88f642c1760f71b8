//! WeChat Pay.

use serde_json::{Value, json};

use super::sdk_output;
use super::stand_ins::wechat::{
    MCH_ID, WeChat, call_back, is_signed_by_the_merchant, notification, seal, signed_headers,
};
use super::stand_ins::{Fault, StandIn, Vendor, text};
use crate::outbox::{Outbox, assert_state};

async fn start() -> (Outbox, StandIn<WeChat>) {
    let wechat = StandIn::start().await;
    (Outbox::with_config(&wechat.config()).await, wechat)
}

async fn notify(outbox: &Outbox, body: &str) -> u16 {
    call_back(&outbox.app.server.base, WeChat::reply_headers(body), body).await
}

fn coded(status: u16, code: &str) -> Fault {
    Fault::Reply(status, json!({"code": code, "message": "说明"}))
}

/// The adapter is held to the stand-in by every other test, and here the stand-in is held to the SDK.
#[test]
fn signatures_and_the_cipher_agree_with_the_vendors_sdk() {
    let (authorization, target) = (sdk_output("wechatAuthorization"), "/v3/pay/transactions/native?a=b");
    assert!(is_signed_by_the_merchant(&authorization, "POST", target, r#"{"description":"示例"}"#));
    assert!(!is_signed_by_the_merchant(&authorization, "POST", target, "{}"));
    let headers = signed_headers("wechat", sdk_output("wechatReplyTimestamp").parse().unwrap(), r#"{"a":1}"#);
    assert_eq!(headers["wechatpay-signature"], sdk_output("wechatReplySignature"));
    assert_eq!(seal(&json!({"a": 1}))["ciphertext"], sdk_output("wechatCiphertext"));
}

#[tokio::test]
async fn forged_stale_and_repeated_callbacks_change_nothing() {
    let (outbox, wechat) = start().await;
    let (id, key) = outbox.open_payment(1).await;
    let (open, created) = (outbox.event(id).await, &wechat.calls("create")[0]);
    assert_eq!(open["reply"]["pay_url"], format!("weixin://wxpay/bizpayurl?pr={key}"));
    assert_eq!(created["amount"], json!({"total": 89015, "currency": "CNY"}));
    let expires_at = text(&open["payload"]["expires_at"]).parse::<jiff::Timestamp>().unwrap();
    let in_beijing = expires_at.in_tz("Asia/Shanghai").unwrap().strftime("%FT%T+08:00").to_string();
    assert_eq!(created["time_expire"], in_beijing);

    let (body, now) = (wechat.state().vendor.pay(&key), jiff::Timestamp::now().as_second());
    let mut probe = WeChat::reply_headers(&body);
    probe.insert("wechatpay-signature", "WECHATPAY/SIGNTEST/c0k+ZP6cSbveFpn0U5Bhq1Evz0A".parse().unwrap());
    let [forged, stale, early] = [("merchant", now), ("wechat", now - 301), ("wechat", now + 400)]
        .map(|(signer, at)| signed_headers(signer, at, &body));
    for headers in [forged, stale, early, probe, WeChat::reply_headers("another body"), Default::default()] {
        assert_eq!(call_back(&outbox.app.server.base, headers, &body).await, 401);
    }
    let mut of_another_merchant = wechat.state().vendor.orders[&key].clone();
    of_another_merchant["mchid"] = json!("1900000002");
    assert_eq!(notify(&outbox, &notification("TRANSACTION.SUCCESS", &of_another_merchant)).await, 400);
    assert_eq!(notify(&outbox, &body.replace("nonce-twelve", "other-twelve")).await, 400);
    assert_eq!(outbox.event(id).await, open);

    assert_eq!(notify(&outbox, &body).await, 200);
    let paid = outbox.event(id).await;
    assert_eq!((&paid["completion"], &paid["reply"]["reference"]), (&json!("COMPLETED"), &json!("4200001")));
    assert_eq!(notify(&outbox, &body).await, 200);
    assert_eq!(outbox.event(id).await, paid);
    assert_eq!(outbox.heard(id).await, ["ACCEPTED", "COMPLETED"]);
}

#[tokio::test]
async fn each_reply_has_its_outcome() {
    let (outbox, wechat) = start().await;
    let cases = [
        (coded(400, "PARAM_ERROR"), "REFUSED"),
        (coded(401, "SIGN_ERROR"), "REFUSED"),
        (coded(403, "NO_AUTH"), "REFUSED"),
        (coded(429, "FREQUENCY_LIMITED"), "NOT_SENT"),
        (coded(403, "RULE_LIMIT"), "NOT_SENT"),
        (Fault::Throttle(Some(1)), "NOT_SENT"),
        (coded(403, "OUT_TRADE_NO_USED"), "UNKNOWN"),
        (coded(500, "SYSTEM_ERROR"), "UNKNOWN"),
        (Fault::Reply(202, Value::Null), "UNKNOWN"),
        (Fault::Unsigned, "UNKNOWN"),
        (Fault::LoseReply, "UNKNOWN"),
    ];
    let mut id = 0;
    for (subject, (fault, outcome)) in (1..).zip(cases) {
        wechat.next("create", fault);
        id = outbox.enqueue("pay", subject, json!({"amount": 0.01, "expires_at": "2037-10-01T00:00:00Z"}), "").await;
        let event = outbox.until(id, "outcome is not null").await;
        assert_eq!(event["outcome"], outcome, "{event}");
    }

    // The same number makes no second order, and brings the code that was lost.
    outbox.look_up_soon(id).await;
    assert!(outbox.until(id, "outcome = 'ACCEPTED'").await["reply"]["pay_url"].is_string());
    assert_eq!(wechat.state().vendor.orders.len(), 2);
}

#[tokio::test]
async fn an_unpaid_order_is_closed_and_a_paid_one_is_found_paid() {
    let (outbox, wechat) = start().await;
    let (unpaid, _) = outbox.open_payment(1).await;
    outbox.until(outbox.undo("close", 1, unpaid, json!({})).await, "outcome = 'ACCEPTED'").await;
    assert_eq!(outbox.heard(unpaid).await, ["ACCEPTED", "ABORTED"]);

    let (lost, key) = outbox.open_payment(3).await;
    wechat.state().vendor.orders.remove(&key);
    let closure = outbox.undo("close", 3, lost, json!({})).await;
    assert_state(&outbox.until(closure, "outcome is not null").await, "PENDING", "REFUSED");

    let (paid, key) = outbox.open_payment(2).await;
    wechat.state().vendor.pay(&key);
    wechat.next("query", coded(500, "SYSTEM_ERROR"));
    let closure = outbox.undo("close", 2, paid, json!({})).await;
    assert_state(&outbox.until(closure, "outcome is not null").await, "QUARANTINED", "UNKNOWN");
    outbox.look_up_soon(closure).await;
    assert_eq!(outbox.until(closure, "outcome = 'REFUSED'").await["reply"], json!({"paid": true}));
    assert_eq!(outbox.heard(paid).await, ["ACCEPTED", "COMPLETED"]);
}

#[tokio::test]
async fn an_accepted_refund_that_turns_abnormal_becomes_an_anomaly() {
    let (outbox, wechat) = start().await;
    let (payment, key) = outbox.open_payment(1).await;
    wechat.state().vendor.pay(&key);
    wechat.next("refund", Fault::LoseReply);
    let id = outbox.undo("refund", 1, payment, json!({"amount": 19.99, "reason": "退".repeat(40)})).await;
    let refund_key = text(&outbox.until(id, "outcome = 'UNKNOWN'").await["key"]).to_owned();
    outbox.look_up_soon(id).await;
    assert_eq!(outbox.until(id, "outcome = 'ACCEPTED'").await["completion"], "AWAITED");
    let [asked] = &wechat.calls("refund")[..] else { panic!("not one refund") };
    assert_eq!(asked["amount"], json!({"refund": 1999, "total": 89015, "currency": "CNY"}));
    assert_eq!(text(&asked["reason"]).len(), 78);

    wechat.state().vendor.refunds.get_mut(&refund_key).unwrap()["status"] = json!("ABNORMAL");
    outbox.look_up_soon(id).await;
    outbox.until(id, "completion = 'ABORTED'").await;
    let anomaly =
        "ops.anomalies where status = 'OPEN' and amount = 19.99 and evidence ->> 'partnerStatus' = 'ABNORMAL'";
    assert_eq!(outbox.app.sql.count(anomaly).await, 1);

    // Somebody mends it on the merchant platform. The earlier callback then comes once more.
    for status in ["ABNORMAL", "SUCCESS", "ABNORMAL"] {
        let refund = json!({"mchid": MCH_ID, "out_refund_no": refund_key, "refund_status": status,
            "amount": {"total": 89015, "refund": 1999}});
        assert_eq!(notify(&outbox, &notification(&format!("REFUND.{status}"), &refund)).await, 200);
    }
    assert_eq!(outbox.heard(id).await, ["UNKNOWN", "ACCEPTED", "ABORTED", "COMPLETED"]);
    assert!(outbox.open_anomalies().await.is_empty());
}

#[tokio::test]
async fn a_throttled_refund_is_in_doubt_and_a_refusal_of_its_repeat_disproves_nothing() {
    let (outbox, wechat) = start().await;
    let (payment, _) = outbox.open_payment(1).await;
    wechat.next("refund", coded(429, "FREQUENCY_LIMITED"));
    wechat.next("refund", coded(403, "NOT_ENOUGH"));
    let id = outbox.undo("refund", 1, payment, json!({"amount": 1})).await;
    outbox.until(id, "outcome = 'UNKNOWN'").await;
    outbox.look_up_soon(id).await;
    assert_state(&outbox.until(id, "tries = 2 and status <> 'PROCESSING'").await, "QUARANTINED", "UNKNOWN");
}
