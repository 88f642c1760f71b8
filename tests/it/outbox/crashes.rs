//! Workers that die or freeze, and a database that goes away.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{Outbox, assert_state};
use crate::support::partner::{Manner, Partner, Service};
use crate::support::{Instance, Sql, eventually};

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
async fn a_late_yes_stops_the_retry_that_a_person_has_queued() {
    let (outbox, partner) = Outbox::start().await;
    partner.hide_log(true);
    partner.next(Service::Messages, [Manner::Hold]);
    let id = outbox.message(1).await;
    partner.wait_for_calls(Service::Messages, 1).await;
    outbox.app.sql.advance_clock("2 minutes").await;
    outbox.until(id, "outcome = 'UNKNOWN'").await;
    outbox.app.sql.run("select ops.pause_kind('test.message', 'to keep it queued')").await;
    outbox.settle(id, "RETRY").await;
    partner.release();
    assert_eq!(outbox.until(id, "outcome = 'ACCEPTED'").await["tries"], 1);
}

#[tokio::test]
async fn a_stop_waits_for_the_call_in_flight() {
    let (mut outbox, partner) = Outbox::start().await;
    partner.next(Service::Messages, [Manner::Hold]);
    let id = outbox.message(1).await;
    partner.wait_for_calls(Service::Messages, 1).await;
    outbox.app.server.signal(Signal::SIGTERM);
    eventually("it is stopping", || async { outbox.app.server.log().contains("stopping") }).await;
    partner.release();
    assert!(outbox.app.server.wait().success());
    assert_state(&outbox.event(id).await, "SUCCESS", "ACCEPTED");
}

#[tokio::test]
async fn work_resumes_unaided_after_postgresql_restarts_and_no_result_is_lost() {
    let (postgres, partner) = (holdfast::PrivatePostgres::temporary(&["fsync=off"]).unwrap(), Partner::start());
    let url = postgres.url("postgres");
    let server = Instance::serve(&url, &partner.config_for(&["sms"], 60_000));
    let message = |due: &str| {
        format!(
            r#"set search_path = holdfast_command; call outbox.define_kind('test.message', 'message', '短信', 'thing');
            select outbox.enqueue('test.message', 1, '{{"phone": "1", "template": "t", "text": ""}}', null, '{due}',
              core.now() + '{due}')"#
        )
    };
    let sql = Sql::connect(&url).await;
    partner.next(Service::Messages, [Manner::Hold]);
    sql.run(&format!("{}; {}", message("0 s"), message("1 hour"))).await;
    partner.wait_for_calls(Service::Messages, 1).await;

    // PostgreSQL answers the death of one of its processes by ending all the others, and recovering from its log.
    let backend = Pid::from_raw(sql.value("select pg_backend_pid()").await);
    kill(backend, Signal::SIGKILL).unwrap();
    eventually("it has gone", || async { kill(backend, None).is_err() }).await;
    partner.release();
    eventually("it is back", || async { tokio_postgres::connect(&url, tokio_postgres::NoTls).await.is_ok() }).await;

    let sql = Sql::connect(&url).await;
    sql.wait_until("exists (select from ops.events where outcome = 'ACCEPTED')").await;
    sql.advance_clock("1 hour").await;
    sql.wait_until("select bool_and(status = 'SUCCESS') from ops.events").await;
    assert_eq!((partner.calls(Service::Messages).len(), sql.count("ops.anomalies").await), (2, 0), "{}", server.log());
}
