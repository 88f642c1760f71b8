//! What leaves the queue, when, and how often.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Outbox, assert_state};
use crate::support::partner::{Manner, Service};

fn many(kind: &str, count: usize) -> String {
    let payload = r#"'{"phone": "13800138000", "template": "t", "text": "KIND"}'::jsonb"#.replace("KIND", kind);
    format!(
        "select outbox.enqueue_all('test.{kind}', array_agg(n::bigint), array_agg({payload}))
         from generate_series(1, {count}) n"
    )
}

#[tokio::test]
async fn two_instances_send_each_event_once_and_each_hook_runs_once() {
    let (outbox, partner) = Outbox::start().await;
    let (sql, _other) = (&outbox.app.sql, outbox.app.another_instance());
    sql.run(&many("message", 600)).await;
    sql.wait_until("(select count(*) from test.heard) >= 600").await;
    let calls = partner.calls(Service::Messages);
    assert_eq!((calls.len(), calls.iter().map(|call| &call["key"]).collect::<HashSet<_>>().len()), (600, 600));
    assert_eq!(sql.count("(select distinct event_id from test.heard where news = 'ACCEPTED') e").await, 600);
    assert_eq!(sql.count("outbox.news").await, 0);
}

#[tokio::test]
async fn a_duplicate_is_stopped_and_counted() {
    let (outbox, _partner) = Outbox::start().await;
    let id = outbox.message(1).await;
    assert_eq!(outbox.message(1).await, id);
    let ids: Vec<i64> = outbox.app.sql.value("select outbox.enqueue_all('test.message', '{2,1,2}', null)").await;
    assert!(ids[1] == id && ids[0] == ids[2] && ids[0] != id, "{ids:?}");
    assert_eq!(outbox.app.sql.count("ops.event_kinds where kind = 'test.message' and duplicates = 3").await, 1);

    // It has no payload, which must cost its neighbours nothing.
    let malformed = outbox.until(ids[0], "outcome = 'NOT_SENT'").await;
    assert_eq!(malformed["last_error"], "its payload is malformed at message");
    outbox.until(id, "outcome = 'ACCEPTED'").await;

    let metrics = outbox.app.anonymous().request(reqwest::Method::GET, "/metrics").send().await.unwrap();
    let metrics = metrics.text().await.unwrap();
    for line in [
        r#"holdfast_outbox_duplicates{kind="test.message"} 3"#,
        r#"holdfast_outbox_events{kind="test.message",status="PENDING"} 1"#,
        r#"holdfast_partner_calls_total{partner="sms",action="message",outcome="ACCEPTED"} 1"#,
    ] {
        assert!(metrics.contains(line), "{line} is not in\n{metrics}");
    }
}

#[tokio::test]
async fn a_paused_kind_waits_and_what_is_withdrawn_or_stale_is_never_sent() {
    let (outbox, partner) = Outbox::start().await;
    let (sql, admin) = (&outbox.app.sql, outbox.app.user("admin").await);
    admin.post("/v3/admin/ops/event-kinds/nothing/pause", json!({"reason": "试"})).await.refused(100001);
    admin.post("/v3/admin/ops/event-kinds/test.message/pause", json!({"reason": " "})).await.refused_for("reason");
    admin.post("/v3/admin/ops/event-kinds/test.message/pause", json!({"reason": "通道维护"})).await.ok();
    let (withdrawn, stale, wanted) = (outbox.message(1).await, outbox.message(2).await, outbox.message(3).await);
    sql.run(&many("other_message", 1)).await;
    sql.wait_until("exists (select from ops.events where kind = 'test.other_message' and status = 'SUCCESS')").await;
    let kinds = admin.get("/v3/admin/ops/event-kinds").await.ok();
    let kind = kinds.as_array().unwrap().iter().find(|kind| kind["kind"] == "test.message").unwrap();
    assert_eq!((&kind["paused"], &kind["pending"]), (&json!(true), &json!(3)));

    assert!(sql.value::<bool>(&format!("select outbox.withdraw({withdrawn})")).await);
    sql.run("insert into test.unwanted values (2)").await;
    admin.post("/v3/admin/ops/event-kinds/test.message/resume", Value::Null).await.ok();
    outbox.until(wanted, "outcome = 'ACCEPTED'").await;
    for id in [withdrawn, stale] {
        assert_eq!(outbox.until(id, "status = 'SUCCESS' and withdrawn_at is not null").await["tries"], 0);
    }
    assert_eq!(outbox.heard(stale).await, ["WITHDRAWN"]);
    assert_eq!(partner.calls(Service::Messages).len(), 2);
    assert_eq!(sql.count("core.audit where op_type in ('PAUSE_KIND', 'RESUME_KIND')").await, 2);
}

#[tokio::test]
async fn an_event_withdrawn_in_doubt_is_looked_up_but_not_repeated() {
    let (outbox, partner) = Outbox::start().await;
    partner.next(Service::Reservations, [Manner::Drop]);
    let id = outbox.reserve(1, "sim", 1).await;
    outbox.until(id, "outcome = 'UNKNOWN'").await;
    assert!(!outbox.app.sql.value::<bool>(&format!("select outbox.withdraw({id})")).await);
    outbox.hurry().await;
    outbox.look_up_soon(id).await;
    assert_state(&outbox.until(id, "lookups > 1").await, "QUARANTINED", "UNKNOWN");
    outbox.settle(id, "RETRY").await;
    assert_state(&outbox.event(id).await, "SUCCESS", "NOT_SENT");
    assert_eq!(partner.calls(Service::Reservations).len(), 1);
}

#[tokio::test]
async fn exhausted_events_and_a_stalled_partner_starve_nothing() {
    let (outbox, partner) = Outbox::start().await;
    let sql = &outbox.app.sql;
    sql.set("outbox.retry_budget", "0").await;
    partner.next(Service::Messages, [Manner::Refuse; 300]);
    sql.run(&many("other_message", 300)).await;
    sql.wait_until("(select count(*) from ops.events where status = 'QUARANTINED') = 300").await;
    outbox.until(outbox.message(1000).await, "outcome = 'ACCEPTED'").await;

    partner.always(Service::Messages, Manner::Stall);
    sql.run(&many("message", 200)).await;
    partner.wait_for_calls(Service::Messages, 301 + 128).await;
    outbox.until(outbox.reserve(2000, "sim", 1).await, "outcome = 'ACCEPTED'").await;
    assert_eq!(sql.count("ops.events where status = 'PROCESSING'").await, 128, "the stalled calls are still open");
}

#[tokio::test]
async fn a_kind_does_not_wait_behind_the_backlog_of_another() {
    let (outbox, partner) = Outbox::start().await;
    outbox.app.sql.run(&format!("{}; {}", many("other_message", 600), many("message", 1))).await;
    partner.wait_for_calls(Service::Messages, 601).await;
    let place = partner.calls(Service::Messages).iter().position(|call| call["text"] == "message").unwrap();
    assert!(place < 500, "it was sent in place {place}");
}

#[tokio::test]
async fn a_busy_or_broken_hook_delays_its_news_and_loses_nothing() {
    let (outbox, _partner) = Outbox::start().await;
    let (sql, holder) = (&outbox.app.sql, outbox.app.database.connect().await);
    sql.set("house.lock_wait", "100ms").await;
    sql.run("insert into test.broken values (1)").await;
    holder.run("begin; select core.lock('test:subject', 2)").await;
    let (broken, busy, sound) = (outbox.message(1).await, outbox.message(2).await, outbox.message(3).await);
    sql.wait_until(&format!("exists (select from test.heard where event_id = {sound})")).await;
    sql.wait_until("exists (select from ops.anomalies where type = 'HOOK_FAILED')").await;
    assert_state(&outbox.event(broken).await, "SUCCESS", "ACCEPTED");
    assert_eq!(sql.count("test.heard").await, 1);

    holder.run("delete from test.broken; commit").await;
    sql.advance_clock("5 s").await;
    assert_eq!([outbox.heard(broken).await, outbox.heard(busy).await], [["ACCEPTED"]; 2]);
    assert!(outbox.open_anomalies().await.is_empty());
}

#[tokio::test]
async fn pruning_drops_old_payloads_and_tries_but_no_key() {
    let (outbox, partner) = Outbox::start().await;
    let sql = &outbox.app.sql;
    let sent = outbox.message(1).await;
    let key = outbox.until(sent, "status = 'SUCCESS'").await["key"].clone();
    partner.next(Service::Messages, [Manner::Drop]);
    let open = outbox.message(2).await;
    outbox.until(open, "outcome = 'UNKNOWN'").await;
    sql.run("select ops.run_job('outbox.prune')").await;
    assert!(outbox.event(sent).await["payload"].is_object());

    sql.advance_clock("31 days").await;
    assert_eq!(outbox.until(sent, "payload is null").await["key"], key);
    assert_eq!(sql.count(&format!("ops.event_attempts where event_id = {sent}")).await, 0);
    assert_eq!(
        sql.count(&format!("core.transition_log where machine = 'outbox.event' and subject_id = {sent}")).await,
        2
    );
    assert!(outbox.event(open).await["payload"].is_object());
    assert_eq!(outbox.message(1).await, sent);
}
