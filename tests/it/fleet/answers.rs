use super::*;

impl Fleet {
    async fn open_link(&self, token: &str) -> Answer {
        self.anonymous().get(&format!("/v3/driver/holds/{token}")).await
    }

    async fn answer(&self, token: &str, answer: &str) -> Answer {
        let body = json!({"answer": answer, "note": "收到"});
        self.anonymous().post(&format!("/v3/driver/holds/{token}/answer"), body).await
    }
}

#[tokio::test]
async fn the_driver_answers_once_by_the_link_in_the_message() {
    let fleet = Fleet::start().await;
    let (accepted, declined) = (fleet.tried(Manner::Accept).await, fleet.tried(Manner::Accept).await);
    let token = fleet.token_of(&accepted);
    let trip = fleet.open_link(&token).await.ok();
    assert_has(&trip, json!({"assignmentStatus": "HOLDING", "from": "2090-10-01", "to": "2090-10-03"}));

    fleet.answer(&token, "MAYBE").await.refused_for("answer");
    for _ in 0..2 {
        assert_eq!(fleet.answer(&token, "ACCEPTED").await.ok()["assignmentStatus"], "ACCEPTED");
    }
    fleet.answer(&token, "DECLINED").await.refused(811007);
    accepted.record_call(Some("DECLINED")).await.refused(811007);
    assert_has(
        &accepted.read().await,
        json!({"assignmentStatus": "ACCEPTED", "deliveryStatus": "SENT", "note": "收到"}),
    );
    assert_eq!(fleet.sql.count("core.audit where op_type = 'ANSWER_HOLD'").await, 1);

    fleet.answer(&fleet.token_of(&declined), "DECLINED").await.ok();
    fleet.manager.post(HOLD, declined.crew.trip(1, 3)).await.ok();
    let log = fleet.server.log();
    assert!(!log.contains(&token) && !log.contains(&accepted.crew.phone()), "{log}");
}

#[tokio::test]
async fn a_link_lapses_with_its_generation() {
    let fleet = Fleet::start().await;
    let (stale, cancelled) = (fleet.tried(Manner::Accept).await, fleet.tried(Manner::Accept).await);
    fleet.sql.set("fleet.hold_lifetime", "1h").await;
    let expired = fleet.tried(Manner::Accept).await;
    fleet.sql.set("fleet.hold_lifetime", "1d").await;
    let tokens = [&stale, &cancelled, &expired].map(|hold| fleet.token_of(hold));

    let fresh = stale.reassign(stale.crew).await;
    fleet.wait_for(&fresh, "outcome = 'ACCEPTED'").await;
    cancelled.cancel().await.ok();
    fleet.sql.advance_clock("1 hour").await;
    for token in &tokens {
        fleet.open_link(token).await.refused(100003);
        fleet.answer(token, "ACCEPTED").await.refused(100003);
    }
    fleet.answer("0123456789abcdef0123456789abcdef", "ACCEPTED").await.refused(100001);
    stale.record_call(Some("ACCEPTED")).await.refused(100003);

    fleet.answer(&fleet.token_of(&fresh), "ACCEPTED").await.ok();
    fleet.sql.advance_clock("70 years").await;
    fleet.open_link(&fleet.token_of(&fresh)).await.refused(100003);
}

#[tokio::test]
async fn a_driver_who_was_phoned_gets_no_message_as_well() {
    let fleet = Fleet::start().await;
    let hold = fleet.tried(Manner::Refuse).await;
    hold.record_call(None).await.ok();
    assert_eq!(hold.retry("late").await.ok()["attemptStatus"], "REJECTED");
    fleet.sql.advance_clock("5 hours").await;
    fleet.let_the_worker_catch_up().await;
    assert_eq!(fleet.calls_to(&hold).len(), 1);
}

#[tokio::test]
async fn with_no_partner_nothing_is_reported_as_sent_and_the_manager_phones() {
    let app = App::start().await;
    let manager = app.user("fleet").await;
    let hold = hold(&manager, json!({})).await;
    app.sql.wait_until("exists (select from outbox.anomaly where type = 'NO_PARTNER')").await;
    assert_state(&hold.status().await, "QUARANTINED", "FAILED");

    hold.record_call(None).await.ok();
    assert_state(&hold.status().await, "SUCCESS", "INVALIDATED");
    let read = hold.read().await;
    assert_has(&read, json!({"assignmentStatus": "HOLDING", "needsAttention": false}));
    assert!(read["phonedAt"].is_string());
    assert_eq!(manager.get("/v3/admin/ops/anomalies").await.ok()["total"], 0);

    hold.record_call(Some("ACCEPTED")).await.ok();
    assert_eq!(hold.status().await["assignmentStatus"], "ACCEPTED");
}
