use super::*;

impl Fleet {
    /// With the partner's log hidden, the notice stays ambiguous through a look-up; once the log shows, it is sent.
    async fn assert_suspended_until_the_log_shows(&self, hold: &Hold) {
        self.wait_for(hold, "outcome = 'UNKNOWN'").await;
        assert_eq!(hold.retry("check").await.ok()["attemptStatus"], "AMBIGUOUS");
        self.sql.advance_clock("3 hours").await;
        self.let_the_worker_catch_up().await;
        assert_state(&hold.status().await, "QUARANTINED", "AMBIGUOUS");
        let anomalies = self.open_anomalies().await;
        assert_eq!(anomalies.len(), 1);
        assert_has(&anomalies[0], json!({"type": "OUTCOME_UNKNOWN", "subjectId": hold.id.to_string()}));

        self.partner.hide_log(false);
        self.advance_until(hold, "outcome = 'ACCEPTED'").await;
        assert_state(&hold.status().await, "SUCCESS", "SENT");
        assert_eq!(self.calls_to(hold).len(), 1);
        assert_eq!(self.open_anomalies().await, [Value::Null; 0]);
    }

    /// Moves the clock past the next look-up, and again if one that was under way has put the next one off.
    async fn advance_until(&self, hold: &Hold, condition: &str) {
        let tick = async {
            loop {
                self.sql.advance_clock("1 day").await;
                tokio::time::sleep(std::time::Duration::from_secs(2)).await;
            }
        };
        tokio::select! { () = self.wait_for(hold, condition) => {}, () = tick => {} }
    }
}

#[tokio::test]
async fn a_lost_reply_is_ambiguous_until_the_log_shows_the_send() {
    let fleet = Fleet::start().await;
    fleet.partner.hide_log(true);
    let hold = fleet.tried(Manner::LoseReply).await;
    fleet.assert_suspended_until_the_log_shows(&hold).await;
}

#[tokio::test]
async fn a_worker_killed_mid_call_sends_nothing_twice() {
    let mut fleet = Fleet::start().await;
    fleet.partner.hide_log(true);
    let hold = fleet.in_flight().await;
    fleet.app.server.kill();
    fleet.partner.release();
    fleet.app.server = fleet.another_instance();
    fleet.manager = fleet.manager.at(&fleet.server.base);

    let hold = hold.by(fleet.manager.clone());
    assert_state(&hold.status().await, "PROCESSING", "AMBIGUOUS");
    fleet.sql.advance_clock("1 minute").await;
    fleet.assert_suspended_until_the_log_shows(&hold).await;
}

#[tokio::test]
async fn a_notice_cancelled_while_unknown_is_settled_but_never_resent() {
    let fleet = Fleet::start().await;
    let (sent, failed) = (fleet.tried(Manner::LoseReply).await, fleet.tried(Manner::Fail).await);
    fleet.partner.set_status(Service::Messages, &fleet.key_of(&failed), "FAILED");
    for hold in [&sent, &failed] {
        hold.cancel().await.ok();
        assert_eq!(hold.status().await["deliveryStatus"], "INVALIDATED");
    }

    for (hold, delivery) in [(&sent, "SENT"), (&failed, "INVALIDATED")] {
        fleet.advance_until(hold, "status = 'SUCCESS'").await;
        assert_state(&hold.status().await, "SUCCESS", delivery);
        assert_eq!(fleet.calls_to(hold).len(), 1);
    }
    fleet.sql.assert_invariants().await;
}
