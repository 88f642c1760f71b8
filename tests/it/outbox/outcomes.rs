//! Each thing that a partner can do, and what it leads to.

use serde_json::json;

use super::{Outbox, PHONE, assert_state};
use crate::support::partner::{Manner, Partner, Service};

#[tokio::test]
async fn each_reply_has_its_outcome() {
    let (outbox, partner) = Outbox::start().await;
    let cases = [
        (Manner::Accept, "SUCCESS", "ACCEPTED"),
        (Manner::Refuse, "PENDING", "REFUSED"),
        (Manner::Throttle(None), "PENDING", "NOT_SENT"),
        (Manner::Fail, "QUARANTINED", "UNKNOWN"),
        (Manner::Drop, "QUARANTINED", "UNKNOWN"),
        (Manner::LoseReply, "QUARANTINED", "UNKNOWN"),
    ];
    for (subject, (manner, status, outcome)) in (1..).zip(cases) {
        partner.next(Service::Messages, [manner]);
        let event = outbox.until(outbox.message(subject).await, "outcome is not null").await;
        assert_state(&event, status, outcome);
        assert_eq!(event["accepted_at"].is_string(), outcome == "ACCEPTED");
        let call = partner.calls(Service::Messages).pop().unwrap();
        assert_eq!(call, json!({"key": event["key"], "phone": PHONE, "text": "请确认"}));
    }
    assert_eq!(outbox.open_anomalies().await, ["OUTCOME_UNKNOWN"; 3]);
    outbox.app.sql.assert_invariants().await;
}

#[tokio::test]
async fn the_simulated_inbox_shows_a_message_as_text_with_its_link() {
    let (outbox, partner) = Outbox::start().await;
    let message = json!({"phone": PHONE, "template": "hold", "text": "<b>甲</b>:http://127.0.0.1:1/driver/a-b"});
    outbox.until(outbox.enqueue("message", 1, message, "").await, "outcome = 'ACCEPTED'").await;
    let inbox = crate::support::HTTP.get(format!("{}/inbox", partner.url())).send().await.unwrap();
    let inbox = inbox.text().await.unwrap();
    assert!(inbox.contains(r#"href="http://127.0.0.1:1/driver/a-b""#) && !inbox.contains("<b>甲"), "{inbox}");
}

#[tokio::test]
async fn a_timeout_is_unknown_and_a_closed_port_is_not_sent() {
    let (outbox, partner) = Outbox::with_timeout(1000).await;
    partner.next(Service::Messages, [Manner::Stall]);
    let event = outbox.until(outbox.message(1).await, "outcome is not null").await;
    assert_state(&event, "QUARANTINED", "UNKNOWN");
    assert_eq!(event["last_error"], "对方未按时答复 / no reply within 1000 ms");

    // Bound, so that no other test can take the port, but not listening.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", closed.local_addr().unwrap());
    let outbox = Outbox::with_config(&partner.config_for(&["sms"], 1000).replace(&partner.url(), &url)).await;
    assert_state(&outbox.until(outbox.message(1).await, "outcome is not null").await, "PENDING", "NOT_SENT");
}

#[tokio::test]
async fn only_a_definite_status_is_a_refusal_and_a_redirect_is_not_followed() {
    use axum::http::StatusCode;
    let elsewhere = Partner::start();
    let location = format!("{}/messages", elsewhere.url());
    let answer = move |axum::Json(body): axum::Json<serde_json::Value>| async move {
        (StatusCode::from_bytes(body["text"].as_str().unwrap().as_bytes()).unwrap(), [("location", location)])
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = elsewhere.config_for(&["sms"], 30_000);
    let config = config.replace(&elsewhere.url(), &format!("http://{}", listener.local_addr().unwrap()));
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());

    let outbox = Outbox::with_config(&config).await;
    let cases = [(204, "ACCEPTED"), (307, "UNKNOWN"), (401, "REFUSED"), (404, "REFUSED"), (408, "UNKNOWN")];
    for (status, outcome) in cases.into_iter().chain([(409, "UNKNOWN"), (503, "UNKNOWN")]) {
        let message = json!({"phone": PHONE, "template": "hold", "text": status.to_string()});
        let id = outbox.enqueue("message", status, message, "").await;
        assert_eq!(outbox.until(id, "outcome is not null").await["outcome"], outcome, "{status}");
    }
    assert!(elsewhere.calls(Service::Messages).is_empty());
}

#[tokio::test]
async fn a_lost_reply_is_never_sent_again_and_is_accepted_once_the_log_shows_it() {
    let (outbox, partner) = Outbox::start().await;
    outbox.app.sql.set("outbox.retry_budget", "2").await;
    outbox.hurry().await;
    partner.hide_log(true);
    partner.next(Service::Messages, [Manner::LoseReply]);
    let id = outbox.message(1).await;
    assert_state(&outbox.until(id, "lookups > 3").await, "QUARANTINED", "UNKNOWN");
    assert_eq!(outbox.open_anomalies().await, ["OUTCOME_UNKNOWN"]);

    partner.hide_log(false);
    assert_state(&outbox.until(id, "status = 'SUCCESS'").await, "SUCCESS", "ACCEPTED");
    assert_eq!(partner.calls(Service::Messages).len(), 1);
    assert_eq!(outbox.heard(id).await, ["UNKNOWN", "EXHAUSTED", "ACCEPTED"]);
    assert!(outbox.open_anomalies().await.is_empty());
}

#[tokio::test]
async fn a_send_found_failed_is_retried_under_the_same_key() {
    let (outbox, partner) = Outbox::start().await;
    partner.next(Service::Messages, [Manner::Fail]);
    let id = outbox.message(1).await;
    let key = outbox.until(id, "outcome = 'UNKNOWN'").await["key"].clone();
    partner.set_status(Service::Messages, key.as_str().unwrap(), "FAILED");
    outbox.hurry().await;
    outbox.look_up_soon(id).await;
    assert_eq!(outbox.until(id, "outcome = 'ACCEPTED'").await["retry_count"], 1);
    assert_eq!(partner.calls(Service::Messages).iter().map(|call| &call["key"]).collect::<Vec<_>>(), [&key; 2]);
}

#[tokio::test]
async fn the_budget_ends_in_quarantine_and_a_retry_renews_it() {
    let (outbox, partner) = Outbox::start().await;
    outbox.hurry().await;
    partner.always(Service::Messages, Manner::Refuse);
    let id = outbox.message(1).await;
    assert_eq!(outbox.until(id, "status = 'QUARANTINED'").await["retry_count"], 5);
    assert_eq!(outbox.open_anomalies().await, ["RETRIES_EXHAUSTED"]);

    outbox.settle(id, "RETRY").await;
    assert_eq!(outbox.until(id, "status = 'QUARANTINED'").await["retry_count"], 11);
    assert_eq!(partner.calls(Service::Messages).len(), 12);
    assert_eq!(outbox.heard(id).await, ["EXHAUSTED"; 2]);
}

#[tokio::test]
async fn back_off_doubles_with_jitter_never_overflows_and_honours_retry_after() {
    let (outbox, partner) = Outbox::start().await;
    let sql = &outbox.app.sql;
    for (failures, least, most) in [(1, "22.5 s", "30 s"), (3, "90 s", "120 s"), (i32::MAX, "45 min", "1 h")] {
        let waits = format!("(select outbox.back_off('30 s', {failures}) from generate_series(1, 50)) w (wait)");
        let holds = format!("min(wait) >= '{least}' and max(wait) <= '{most}' and count(distinct wait) > 10");
        assert!(sql.value::<bool>(&format!("select {holds} from {waits}")).await, "{failures}");
    }

    partner.next(Service::Messages, [Manner::Throttle(Some(7200)), Manner::Throttle(Some(u64::MAX))]);
    for (subject, hours) in [(1, 2), (2, 24)] {
        let id = outbox.message(subject).await;
        outbox.until(id, "outcome = 'NOT_SENT'").await;
        let wait =
            format!("select extract(epoch from due_at - last_tried_at)::int / 3600 from ops.events where id = {id}");
        assert_eq!(sql.value::<i32>(&wait).await, hours);
    }
}

#[tokio::test]
async fn a_garbled_endless_reply_is_stored_masked_and_bounded() {
    let (outbox, partner) = Outbox::start().await;
    partner.next(Service::Messages, [Manner::Garble]);
    let event = outbox.until(outbox.message(1).await, "outcome is not null").await;
    assert_state(&event, "PENDING", "REFUSED");
    let note: String = outbox.app.sql.value("select note from ops.event_attempts").await;
    assert_eq!(event["last_error"], note);
    assert!(note.contains("to 138****8000 with ***") && note.chars().count() == 500, "{note}");
    for stored in [note, outbox.app.server.log()] {
        assert!(!stored.contains(PHONE) && !stored.contains(&partner.secret()[6..16]));
    }

    let said = r#"{"token": "abc"} Authorization: Bearer xyz +8613800138000 138-0013-8000 a.b@example.com 2027-10-01"#;
    let masked: String = outbox.app.sql.value(&format!("select outbox.masked('{said}')")).await;
    assert_eq!(
        masked,
        r#"{"token": "***"} Authorization: Bearer *** +****8000 138****8000 ***@example.com 2027-10-01"#
    );
}

#[tokio::test]
async fn a_reservation_is_repeated_only_after_a_look_up_and_is_made_once() {
    let (outbox, partner) = Outbox::start().await;
    outbox.hurry().await;
    partner.hide_log(true);
    partner.next(Service::Reservations, [Manner::Drop, Manner::Throttle(None), Manner::LoseReply]);
    let id = outbox.reserve(1, "sim", 2).await;
    assert_eq!(outbox.until(id, "outcome = 'ACCEPTED'").await["reply"], json!({"reference": "SIM-1"}));
    let steps: String = outbox.app.sql.value("select string_agg(result, ' ') from ops.event_attempts").await;
    assert_eq!(steps, "UNKNOWN REPEATABLE NOT_SENT REPEATABLE UNKNOWN REPEATABLE ACCEPTED");
    assert_eq!(outbox.heard(id).await, ["UNKNOWN", "ACCEPTED"]);
    let [made] = &partner.records(Service::Reservations)[..] else { panic!("not one reservation") };
    assert_eq!((&made["room_type_code"], &made["special_request"]), (&json!("Dbl"), &json!("高".repeat(200))));

    outbox.until(outbox.undo("cancel", 1, id, json!({})).await, "outcome = 'ACCEPTED'").await;
    assert_eq!(partner.records(Service::Reservations)[0]["cancelled"], true);
}

#[tokio::test]
async fn doubt_outlasts_the_budget_and_only_a_refusal_is_told_as_one() {
    let (outbox, partner) = Outbox::start().await;
    outbox.hurry().await;
    partner.next(Service::Reservations, [Manner::Drop, Manner::Throttle(None), Manner::Throttle(None), Manner::Fail]);
    let id = outbox.reserve(1, "sim", 1).await;
    assert_state(&outbox.until(id, "exhausted and lookups > 2").await, "QUARANTINED", "UNKNOWN");
    assert_eq!(partner.calls(Service::Reservations).len(), 4);
    assert_eq!(outbox.heard(id).await, ["UNKNOWN", "EXHAUSTED"]);

    let id = outbox.reserve(2, "sim", 101).await;
    assert_state(&outbox.until(id, "outcome is not null").await, "SUCCESS", "REFUSED");
    assert_eq!(outbox.heard(id).await, ["REFUSED"]);
}

#[tokio::test]
async fn a_read_that_gets_no_answer_is_simply_tried_again() {
    let (outbox, partner) = Outbox::start().await;
    outbox.hurry().await;
    partner.set_rooms("A&b", "2027-10-02", 7);
    partner.next(Service::Availability, [Manner::Drop; 4]);
    let query = json!({"room_type_code": "A&b", "from": "2027-10-01", "to": "2027-10-02"});
    let id = outbox.enqueue("availability", 1, query.clone(), ", 'pms.sim'").await;
    outbox.until(id, "status = 'SUCCESS'").await;
    assert_eq!(outbox.heard(id).await, ["EXHAUSTED"]);

    let event = outbox.until(outbox.enqueue("availability", 2, query, ", 'pms.sim'").await, "status = 'SUCCESS'").await;
    let nights = json!([{"date": "2027-10-01", "available": 100}, {"date": "2027-10-02", "available": 7}]);
    assert_eq!(event["reply"]["nights"], nights);
    assert_eq!(outbox.app.sql.count("ops.anomalies").await, 0);
}

#[tokio::test]
async fn with_no_partner_nothing_is_sent_until_a_person_says_so() {
    let outbox = Outbox::with_config("").await;
    let id = outbox.message(1).await;
    assert_state(&outbox.until(id, "status <> 'PENDING'").await, "QUARANTINED", "NOT_SENT");
    assert_eq!(outbox.open_anomalies().await, ["NO_PARTNER"]);
    outbox.settle(id, "ACCEPTED").await;
    assert_eq!(outbox.event(id).await["reply"], json!({"byHand": true}));
    assert_eq!(outbox.heard(id).await, ["NO_PARTNER", "ACCEPTED"]);
}
