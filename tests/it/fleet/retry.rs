use futures_util::future::join_all;

use super::*;

const ATTEMPTS: &str = "fleet.hold_notification_retry_attempt";

#[tokio::test]
async fn a_failure_that_waits_for_its_next_try_is_made_due_now() {
    let fleet = Fleet::start().await;
    let hold = fleet.tried(Manner::Refuse).await;
    let before = hold.status().await;

    let after = hold.retry("a").await.ok();
    assert_state(&after, "PENDING", "PENDING");
    let expected = json!({"attemptStatus": "ACCEPTED", "assignmentStatus": "HOLDING", "notificationGeneration": "1",
        "outboxEventId": before["outboxEventId"], "messageLogId": before["messageLogId"], "lastReplayAttemptId": "a",
        "lastReplayReason": "司机说没收到", "lastReplayedBy": fleet.manager.id.to_string()});
    assert_has(&after, expected);
    assert!(after["lastReplayedAt"].is_string() && after["attemptResultNote"].is_string());

    fleet.wait_for(&hold, "outcome = 'ACCEPTED'").await;
    let calls = fleet.calls_to(&hold);
    assert_eq!((calls.len(), &calls[0]), (2, &calls[1]));
    let expected = json!({"attemptStatus": "ACCEPTED", "deliveryStatus": "SENT", "retryCount": 1});
    assert_has(&hold.ask_status("a").await.ok(), expected);
}

#[tokio::test]
async fn a_quarantined_failure_gets_a_fresh_budget() {
    let fleet = Fleet::start().await;
    fleet.sql.set("outbox.retry_base", "10ms").await;
    fleet.sql.set("outbox.retry_budget", "1").await;
    fleet.partner.always(Service::Messages, Manner::Refuse);
    let hold = fleet.hold().await;
    fleet.wait_for(&hold, "status = 'QUARANTINED'").await;
    assert_state(&hold.status().await, "QUARANTINED", "FAILED");
    let first_round = fleet.calls_to(&hold).len();
    assert_eq!(fleet.open_anomalies().await.len(), 1);

    assert_has(&hold.retry("a").await.ok(), json!({"attemptStatus": "ACCEPTED", "outboxStatus": "PENDING"}));
    fleet.wait_for(&hold, "status = 'QUARANTINED'").await;
    assert_eq!(fleet.calls_to(&hold).len(), 2 * first_round);
    assert_eq!(hold.status().await["retryCount"], 2 * first_round - 1);
}

#[tokio::test]
async fn an_ambiguous_notice_is_looked_up_and_resent_only_if_it_failed() {
    let fleet = Fleet::start().await;
    let sent = fleet.tried(Manner::LoseReply).await;
    let (failed, unknown) = (fleet.tried(Manner::Fail).await, fleet.tried(Manner::Drop).await);
    fleet.partner.set_status(Service::Messages, &fleet.key_of(&failed), "FAILED");

    let after = sent.retry("a").await.ok();
    assert_state(&after, "SUCCESS", "SENT");
    assert_eq!(after["attemptStatus"], "SUCCEEDED");

    let after = failed.retry("a").await.ok();
    assert_state(&after, "PENDING", "PENDING");
    assert_eq!(after["attemptStatus"], "ACCEPTED");

    let after = unknown.retry("a").await.ok();
    assert_state(&after, "QUARANTINED", "AMBIGUOUS");
    assert_eq!(after["attemptStatus"], "AMBIGUOUS");
    fleet.partner.set_status(Service::Messages, &fleet.key_of(&unknown), "PENDING");
    assert_eq!(unknown.retry("b").await.ok()["attemptStatus"], "AMBIGUOUS");
    // The recorded result stands, whatever the log would say by now.
    fleet.partner.set_status(Service::Messages, &fleet.key_of(&unknown), "FAILED");
    assert_eq!(unknown.retry("a").await.ok()["attemptStatus"], "AMBIGUOUS");

    fleet.let_the_worker_catch_up().await;
    assert_eq!([&sent, &failed, &unknown].map(|hold| fleet.calls_to(hold).len()), [1, 2, 1]);
    assert_eq!(fleet.open_anomalies().await.len(), 1);
}

#[tokio::test]
async fn a_failure_in_the_log_does_not_resend_a_call_in_flight() {
    let fleet = Fleet::start().await;
    let hold = fleet.in_flight().await;
    fleet.partner.set_status(Service::Messages, &fleet.key_of(&hold), "FAILED");
    assert_has(&hold.retry("a").await.ok(), json!({"attemptStatus": "AMBIGUOUS", "outboxStatus": "PROCESSING"}));
    fleet.partner.release();
    fleet.let_the_worker_catch_up().await;
    assert_eq!(fleet.calls_to(&hold).len(), 1);
}

#[tokio::test]
async fn anything_else_is_rejected_and_left_alone() {
    let fleet = Fleet::start().await;
    let (sent, declined) = (fleet.tried(Manner::Accept).await, fleet.tried(Manner::Refuse).await);
    declined.record_call(Some("DECLINED")).await.ok();
    fleet.pause().await;
    let queued = fleet.hold().await;
    let events = fleet.sql.rows("table outbox.event order by id").await;

    for (hold, delivery) in [(sent, "SENT"), (declined, "INVALIDATED"), (queued, "PENDING")] {
        assert_has(&hold.retry("a").await.ok(), json!({"attemptStatus": "REJECTED", "deliveryStatus": delivery}));
    }
    assert_eq!(fleet.sql.rows("table outbox.event order by id").await, events);
    assert_eq!(fleet.sql.count("ops.notice_retries where operator = 'fleet'").await, 3);
}

#[tokio::test]
async fn the_retry_route_refuses_in_order_and_records_no_refusal() {
    let fleet = Fleet::start().await;
    let (stale, cancelled) = (fleet.tried(Manner::Drop).await, fleet.tried(Manner::Refuse).await);
    let missing = Hold { id: 404, ..stale.clone() };
    for hold in [&missing, &stale] {
        let ask = |fields| fleet.manager.post(RETRY, with(hold.retry_body("a"), fields));
        for field in ["assignmentGroupId", "notificationGeneration", "attemptId", "reason"] {
            ask(json!({field: null})).await.refused_for(field);
            ask(json!({field: " "})).await.refused_for(field);
        }
        ask(json!({"attemptId": "号".repeat(65)})).await.refused_for("attemptId");
        ask(json!({"reason": "因".repeat(201)})).await.refused_for("reason");
    }
    missing.retry("a").await.refused(100001);

    // Both have a recorded result, which comes later in the order.
    for hold in [&stale, &cancelled] {
        let longest = json!({"reason": "因".repeat(200)});
        fleet.manager.post(RETRY, with(hold.retry_body(&"号".repeat(64)), longest)).await.ok();
    }
    stale.reassign(stale.crew).await;
    cancelled.cancel().await.ok();
    for hold in [&stale, &cancelled] {
        hold.retry(&"号".repeat(64)).await.refused(100003);
    }
    assert_eq!(fleet.sql.count(ATTEMPTS).await, 2);
}

#[tokio::test]
async fn a_retry_under_way_refuses_others_without_waiting() {
    let fleet = Fleet::start().await;
    let hold = fleet.tried(Manner::Drop).await;
    hold.retry("old").await.ok();
    let call = |function: &str| format!("select {function}({}, {}, 1, 'first', 'test')", fleet.manager.id, hold.id);
    let other = fleet.database.connect().await;

    // First in a transaction, and then between its two, reading the partner's log.
    for (start, end) in
        [(format!("begin; {}", call("fleet.retry_notice")), "rollback"), (call("fleet.begin_look_up"), "")]
    {
        other.run(&start).await;
        assert_eq!(hold.retry("second").await.refused(100503), "资源被占用,请稍后重试");
        hold.retry("first").await.refused(100503);
        assert_eq!(hold.retry("old").await.ok()["attemptStatus"], "AMBIGUOUS");
        other.run(end).await;
    }
    let refusal = other.refusal(&call("fleet.retry_notice")).await;
    assert_eq!(serde_json::from_str::<Value>(refusal.column().unwrap()).unwrap()["waitMs"], 0);
    assert_eq!(fleet.sql.count(ATTEMPTS).await, 1);

    // The server that was reading the log has died.
    fleet.sql.advance_clock("1 minute").await;
    assert_eq!(hold.retry("second").await.ok()["attemptStatus"], "AMBIGUOUS");
}

#[tokio::test]
async fn one_attempt_id_twenty_times_over_two_instances_and_a_restart_sends_once_more() {
    let mut fleet = Fleet::start().await;
    let hold = fleet.tried(Manner::Refuse).await;
    // The send fails again, so a second retry that got through would show as a third call.
    fleet.partner.next(Service::Messages, [Manner::Refuse]);
    let second = fleet.another_instance();
    let holds = [hold.clone(), hold.by(fleet.manager.at(&second.base))];

    let answers = join_all((0..20).map(|n| holds[n % 2].retry("once"))).await;
    let accepted = answers.iter().filter(|answer| answer.data["attemptStatus"] == "ACCEPTED").count();
    let busy = answers.iter().filter(|answer| answer.code == 100503).count();
    assert!(accepted >= 1 && accepted + busy == 20, "{answers:?}");
    fleet.wait_for(&hold, "retry_count = 1 and outcome = 'REFUSED' and status = 'PENDING'").await;

    drop(second);
    fleet.app.server = fleet.another_instance();
    fleet.manager = fleet.manager.at(&fleet.server.base);
    let hold = hold.by(fleet.manager.clone());
    for answer in join_all((0..20).map(|_| hold.retry("once"))).await {
        assert_has(&answer.ok(), json!({"attemptStatus": "ACCEPTED", "deliveryStatus": "FAILED"}));
    }
    assert_eq!(fleet.sql.count(ATTEMPTS).await, 1);
    assert_eq!(fleet.sql.count("outbox.event where kind = 'fleet.hold_notice'").await, 1);
    fleet.let_the_worker_catch_up().await;
    assert_eq!(fleet.calls_to(&hold).len(), 2);
}

#[tokio::test]
async fn an_idempotency_key_gives_the_first_reply_of_a_retry_that_looked_up() {
    let fleet = Fleet::start().await;
    let hold = fleet.tried(Manner::Drop).await.by(fleet.manager.with_header("idempotency-key", "k"));
    let first = hold.retry("a").await.ok();
    assert_eq!(first["attemptStatus"], "AMBIGUOUS");
    hold.by(fleet.manager.clone()).reassign(hold.crew).await;
    assert_eq!(hold.retry("a").await.ok(), first);
}
