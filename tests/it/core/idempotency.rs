use futures_util::future::join_all;
use serde_json::json;

use crate::support::desk::{Desk, TWIN};

#[tokio::test]
async fn a_key_gives_the_first_success_again_for_a_day_before_the_repeat_window() {
    let desk = Desk::start().await;
    desk.sql.set("house.repeat_window", "1h").await;
    let other = desk.another_instance();
    let keyed = desk.owner.with_header("idempotency-key", "k-1");
    let requirement = desk.claimed().await.by(&keyed);

    requirement.submit(&[TWIN.on(1, 99)]).await.refused(809010);
    let first = requirement.submit(&[TWIN.on(1, 2)]).await.ok();
    requirement.by(&desk.owner).clear().await.ok();
    assert_eq!(requirement.by(&keyed.at(&other.base)).submit(&[TWIN.on(1, 2)]).await.ok(), first);
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);

    requirement.submit(&[TWIN.on(1, 3)]).await.refused_for("Idempotency-Key");
    requirement.clear().await.refused_for("Idempotency-Key");
    desk.pooled().await.by(&desk.colleague.with_header("idempotency-key", "k-1")).claim().await.ok();

    desk.sql.advance_clock("24h 1s").await;
    assert_ne!(requirement.submit(&[TWIN.on(1, 2)]).await.ok(), first);
}

#[tokio::test]
async fn duplicates_in_flight_wait_and_get_the_one_reply() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    desk.sql.set("house.repeat_window", "1h").await;
    let other = desk.another_instance();
    let keyed = desk.owner.with_header("idempotency-key", "k-2");
    let requirement = desk.claimed().await;
    let holder = desk.hold_lock(&requirement).await;

    let callers = [keyed.clone(), keyed.at(&other.base)];
    let submits =
        callers.iter().cycle().take(10).map(|caller| tokio::spawn(requirement.by(caller).submit(&[TWIN.on(1, 2)])));
    let submits: Vec<_> = submits.collect();
    desk.sql.wait_for_waiters(2).await;
    holder.run("commit").await;

    let replies: Vec<_> = join_all(submits).await.into_iter().map(|answer| answer.unwrap().ok()).collect();
    assert!(replies.iter().all(|reply| *reply == replies[0]));
    assert_eq!(desk.sql.count("ops.audit where op_type = 'SUBMIT'").await, 1);
}

#[tokio::test]
async fn a_duplicate_is_no_repeat_of_a_twin_that_is_rolling_back() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    desk.sql.set("house.repeat_window", "1h").await;
    let requirement = desk.claimed().await.by(&desk.owner.with_header("idempotency-key", "k"));
    // The twin's two locks, held so that they can be freed one by one.
    let key = format!("core.lock_key('core:reply:k', {})", desk.owner.id);
    let window = format!("core.lock_key('house:req:SUBMIT', {})", requirement.id);
    let twin = desk.database.connect().await;
    twin.run(&format!("select pg_advisory_lock({key}), pg_advisory_lock({window})")).await;

    let mut duplicate = tokio::spawn(requirement.submit(&[TWIN.on(1, 2)]));
    for lock in [key, window] {
        tokio::select! {
            answer = &mut duplicate => panic!("it did not wait for {lock}: {answer:?}"),
            () = desk.sql.wait_for_waiters(1) => twin.run(&format!("select pg_advisory_unlock({lock})")).await,
        }
    }
    duplicate.await.unwrap().ok();
}

#[tokio::test]
async fn a_command_with_no_data_runs_once_too() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await.by(&desk.owner.with_header("idempotency-key", "k-3"));
    for _ in 0..2 {
        assert!(requirement.post("/transfer", json!({"toUserId": desk.colleague.id})).await.ok().is_null());
    }
    assert_eq!(requirement.read().await["transferCount"], 1);
}
