//! Workers that die or freeze, and a database that goes away.

use nix::sys::signal::Signal;

use super::{Outbox, assert_state};
use crate::support::partner::{Manner, Service};

#[tokio::test]
async fn a_worker_killed_mid_call_leaves_an_unknown_outcome_and_no_second_send() {
    let (mut outbox, partner) = Outbox::start().await;
    partner.hide_log(true);
    partner.next(Service::Messages, [Manner::Hold]);
    let id = outbox.message(1).await;
    partner.wait_for_calls(Service::Messages, 1).await;
    outbox.app.server.kill();
    outbox.app.server = outbox.app.another_instance();
    assert_eq!(outbox.event(id).await["status"], "PROCESSING");

    outbox.hurry().await;
    outbox.app.sql.advance_clock("2 minutes").await;
    assert_state(&outbox.until(id, "lookups > 1").await, "QUARANTINED", "UNKNOWN");
    assert_eq!(outbox.open_anomalies().await, ["OUTCOME_UNKNOWN"]);
    partner.hide_log(false);
    outbox.until(id, "outcome = 'ACCEPTED'").await;
    assert_eq!(partner.calls(Service::Messages).len(), 1);
}

#[tokio::test]
async fn a_worker_whose_lease_ran_out_overwrites_nothing() {
    let (outbox, partner) = Outbox::start().await;
    let sql = &outbox.app.sql;
    partner.next(Service::Messages, [Manner::Hold; 3]);
    let (given_up, retried, in_doubt) = (outbox.message(1).await, outbox.message(2).await, outbox.message(3).await);
    partner.wait_for_calls(Service::Messages, 3).await;
    partner.hide_log(true);
    sql.advance_clock("2 minutes").await;
    sql.wait_until("(select count(*) from ops.events where outcome = 'UNKNOWN') = 3").await;
    outbox.settle(given_up, "REFUSED").await;
    outbox.settle(retried, "RETRY").await;
    let newer = outbox.until(retried, "outcome = 'ACCEPTED'").await;

    partner.release();
    sql.wait_until("(select count(*) from ops.event_attempts where step = 'LATE_REPLY') = 3").await;
    assert_eq!(outbox.event(retried).await, newer);
    assert_state(&outbox.event(given_up).await, "SUCCESS", "REFUSED");
    assert_eq!(outbox.open_anomalies().await, ["CONTRADICTED"]);
    // Nothing newer was known of this one, so the reply is the proof that it waited for.
    assert_state(&outbox.event(in_doubt).await, "SUCCESS", "ACCEPTED");

    let stale_refusal = format!(r#"[{{"eventId": {retried}, "try": 1, "outcome": "REFUSED"}}]"#);
    sql.run(&format!("select outbox.record_results('{stale_refusal}')")).await;
    assert_eq!(outbox.event(retried).await, newer);
}

#[tokio::test]
async fn a_stop_waits_for_the_call_in_flight() {
    let (mut outbox, partner) = Outbox::start().await;
    partner.next(Service::Messages, [Manner::Hold]);
    let id = outbox.message(1).await;
    partner.wait_for_calls(Service::Messages, 1).await;
    outbox.app.server.signal(Signal::SIGTERM);
    crate::support::eventually("it is stopping", || async { outbox.app.server.log().contains("stopping") }).await;
    partner.release();
    assert!(outbox.app.server.wait().success());
    assert_state(&outbox.event(id).await, "SUCCESS", "ACCEPTED");
}
