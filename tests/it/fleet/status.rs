use super::*;

#[tokio::test]
async fn a_queued_notice_shows_every_field_and_reading_writes_nothing() {
    let fleet = Fleet::start().await;
    fleet.pause().await;
    let hold = fleet.hold().await;
    let (before, events) = (fleet.fingerprint().await, fleet.sql.rows("table outbox.event").await);

    let status = hold.ask_status("never-used").await.ok();
    let expected = json!({
        "assignmentGroupId": hold.id.to_string(), "notificationGeneration": "1", "assignmentStatus": "HOLDING",
        "deliveryStatus": "PENDING", "messageLogId": "1", "outboxEventId": events[0]["id"].to_string(),
        "outboxStatus": "PENDING", "retryCount": 0, "sentAt": null, "dispatchAttemptedAt": null, "lastError": null,
        "canRetry": false, "lastReplayAttemptId": null, "lastReplayReason": null, "lastReplayedBy": null,
        "lastReplayedAt": null, "attemptStatus": null, "attemptResultNote": null
    });
    assert_eq!(status, expected);
    assert_eq!((fleet.fingerprint().await, fleet.sql.rows("table outbox.event").await), (before, events));
}

#[tokio::test]
async fn a_call_in_flight_is_ambiguous_until_the_partner_accepts() {
    let fleet = Fleet::start().await;
    let hold = fleet.in_flight().await;
    let status = hold.status().await;
    assert_state(&status, "PROCESSING", "AMBIGUOUS");
    assert!(status["dispatchAttemptedAt"].is_string());

    fleet.partner.release();
    fleet.wait_for(&hold, "status = 'SUCCESS'").await;
    assert_state(&hold.status().await, "SUCCESS", "SENT");
    hold.cancel().await.ok();
    assert_has(&hold.status().await, json!({"assignmentStatus": "CANCELLED", "deliveryStatus": "SENT"}));
}

#[tokio::test]
async fn only_a_definite_failure_is_failed() {
    let fleet = Fleet::start().await;
    for manner in [Manner::Refuse, Manner::Throttle(None)] {
        let status = fleet.tried(manner).await.status().await;
        assert_state(&status, "PENDING", "FAILED");
        assert!(status["lastError"].is_string());
    }
    for manner in [Manner::Fail, Manner::Drop, Manner::LoseReply] {
        assert_state(&fleet.tried(manner).await.status().await, "QUARANTINED", "AMBIGUOUS");
    }
}

#[tokio::test]
async fn a_garbled_refusal_is_shown_masked_and_bounded() {
    let fleet = Fleet::start().await;
    let hold = fleet.tried(Manner::Garble).await;
    let status = hold.status().await;
    let error = status["lastError"].as_str().unwrap();
    assert!(error.chars().count() <= 1000 && !error.contains(&hold.crew.phone()), "{error}");
}

#[tokio::test]
async fn a_notice_that_is_missing_or_tied_to_another_event_is_not_found() {
    let fleet = Fleet::start().await;
    let (missing, foreign) = (fleet.tried(Manner::Accept).await, fleet.tried(Manner::Refuse).await);
    let outdated = fleet.tried(Manner::Refuse).await;
    let sent_event = id(&missing.status().await["outboxEventId"]);
    let damage = format!(
        "delete from fleet.hold_notification where assignment_group_id = {};
         update fleet.hold_notification set outbox_event_id = {sent_event} where assignment_group_id = {};
         update outbox.event set occurrence = '7' where kind = 'fleet.hold_notice' and subject_id = {}",
        missing.id, foreign.id, outdated.id
    );
    fleet.sql.corrupt(&damage).await;

    for hold in [missing, foreign, outdated] {
        let nothing = json!({"deliveryStatus": "NOT_FOUND", "canRetry": false, "messageLogId": null,
            "outboxEventId": null, "outboxStatus": null, "retryCount": null, "sentAt": null});
        assert_has(&hold.status().await, nothing);
        hold.retry("a").await.refused(100001);
        hold.cancel().await.ok();
        hold.retry("a").await.refused(100003);
    }
}

#[tokio::test]
async fn the_status_route_refuses_in_order() {
    let fleet = Fleet::start().await;
    let first = fleet.hold().await;
    let second = first.reassign(first.crew).await;
    let missing = Hold { id: i64::MAX, ..first.clone() };

    fleet.manager.get(&format!("{STATUS}?notificationGeneration=1")).await.refused_for("assignmentGroupId");
    fleet.manager.get(&format!("{STATUS}?assignmentGroupId=1")).await.refused_for("notificationGeneration");
    missing.ask_status(&"号".repeat(65)).await.refused_for("attemptId");
    missing.ask_status("").await.refused(100001);
    first.ask_status("").await.refused(100003);
    Hold { generation: 3, ..first }.ask_status("").await.refused(100003);
    second.ask_status(&"号".repeat(64)).await.ok();
}
