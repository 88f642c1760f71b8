use crate::support::desk::{Desk, INN, TWIN};

/// A long window, so that only the moved clock ends it.
async fn desk_with_window() -> Desk {
    let desk = Desk::start().await;
    desk.sql.set("house.repeat_window", "10min").await;
    desk
}

#[tokio::test]
async fn a_success_opens_it_on_every_instance_and_a_repeat_does_not_lengthen_it() {
    let desk = desk_with_window().await;
    let other = desk.another_instance();
    let requirement = desk.claimed().await;
    requirement.submit(&[TWIN.on(1, 99)]).await.refused(809010);
    requirement.submit(&[TWIN.on(1, 1)]).await.ok();

    desk.sql.advance_clock("9min").await;
    requirement.by(&desk.colleague.at(&other.base)).submit(&[INN.on(2, 1)]).await.refused(100502);
    requirement.submit(&[]).await.refused(808111);
    desk.claimed().await.submit(&[TWIN.on(1, 1)]).await.ok();
    desk.sql.advance_clock("61s").await;
    requirement.submit(&[INN.on(2, 1)]).await.ok();
}

#[tokio::test]
async fn confirm_has_a_window_per_day_and_the_other_paths_none() {
    let desk = desk_with_window().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 1), TWIN.on(2, 1)]).await[0];
    requirement.confirm(1).await.ok();
    requirement.confirm(1).await.refused(100502);
    requirement.confirm(2).await.ok();
    for rooms in [2, 3] {
        requirement.move_row(row, TWIN.on(1, rooms)).await.ok();
        requirement.clear_day(2).await.ok();
    }
}

#[tokio::test]
async fn a_submit_under_way_refuses_the_next_without_a_wait() {
    let desk = desk_with_window().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let other = desk.another_instance();
    let requirement = desk.claimed().await;
    let holder = desk.hold_lock(&requirement).await;
    // Another kind of waiter is ahead in the instance's queue, and must not hide the submit from other instances.
    let clear = tokio::spawn(requirement.clear());
    desk.sql.wait_for_waiters(1).await;
    let first = tokio::spawn(requirement.submit(&[TWIN.on(1, 1)]));
    desk.sql.wait_for_waiters(2).await;

    requirement.submit(&[INN.on(1, 1)]).await.refused(100502);
    requirement.by(&desk.owner.at(&other.base)).submit(&[INN.on(1, 1)]).await.refused(100502);
    holder.run("commit").await;
    clear.await.unwrap().ok();
    first.await.unwrap().ok();
}

#[tokio::test]
async fn a_wait_for_stock_does_not_shorten_it() {
    let desk = desk_with_window().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let (requirement, holder) = (desk.claimed().await, desk.database.connect().await);
    holder.run("begin; select from stock.calendar for update").await;
    let submit = tokio::spawn(requirement.submit(&[TWIN.on(1, 1)]));
    desk.sql.wait_for_waiters(1).await;
    desk.sql.advance_clock("11min").await;
    holder.run("commit").await;
    submit.await.unwrap().ok();
    requirement.submit(&[TWIN.on(1, 1)]).await.refused(100502);
}
