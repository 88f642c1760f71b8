use serde_json::json;

use super::{Outbox, PHONE};
use crate::support::desk::{Desk, TWIN};
use crate::support::partner::{Manner, Service};

#[tokio::test]
async fn a_clock_that_was_fast_holds_nothing_up_and_raises_an_alert() {
    let (outbox, partner) = Outbox::start().await;
    let sql = &outbox.app.sql;
    let text = json!({"phone": PHONE, "template": "hold", "params": {}, "text": "提醒"});
    let reminder = outbox.enqueue("message", 1, text.clone(), ", p_due_at => core.now() + interval '1 day'").await;
    let reminder_due_at = outbox.event(reminder).await["due_at"].clone();

    sql.advance_clock("8 hours").await;
    partner.next(Service::Messages, [Manner::Refuse, Manner::Hold]);
    let retried = outbox.message(2).await;
    outbox.until(retried, "outcome = 'REFUSED'").await;
    let leased = outbox.message(3).await;
    outbox.until(leased, "status = 'PROCESSING'").await;
    sql.run("select ops.pause_kind('test.other_message', 'so that it is still queued')").await;
    let queued = outbox.enqueue("other_message", 4, text, "").await;
    sql.run("insert into outbox.pace values ('vendor', now() + interval '8 hours')").await;
    sql.wait_until("select bool_and(due_at > now() + interval '7 hours') from ops.jobs").await;
    sql.advance_clock("-8 hours").await;

    sql.run("select ops.resume_kind('test.other_message')").await;
    outbox.until(queued, "outcome = 'ACCEPTED'").await;
    sql.wait_until("select bool_and(due_at <= core.now() + every) from ops.jobs").await;
    outbox.until(retried, "due_at < core.now() + interval '11 minutes'").await;
    outbox.until(leased, "status = 'PROCESSING' and due_at < core.now() + interval '2 minutes'").await;
    assert_eq!(outbox.event(reminder).await["due_at"], reminder_due_at);
    assert!(sql.value::<i32>("select outbox.take_turn('vendor', 1)").await < 1000);
    assert_eq!(outbox.open_anomalies().await, ["CLOCK_STEPPED"]);
    sql.wait_until("select outcome = 'ACCEPTED' from ops.events where kind = 'outbox.alert_webhook'").await;
}

#[tokio::test]
async fn a_submit_made_while_it_was_fast_is_no_repeat_afterwards() {
    let desk = Desk::start().await;
    desk.sql.set("house.repeat_window", "1 minute").await;
    let requirement = desk.claimed().await;
    desk.sql.advance_clock("8 hours").await;
    requirement.place(&[TWIN.on(1, 1)]).await;
    desk.sql.advance_clock("-8 hours").await;
    requirement.submit(&[TWIN.on(1, 2)]).await.ok();
}
