//! Revising an order.

use serde_json::json;

use crate::house::orders::finalize::five_codes;
use crate::house::support::{O, fields_of, nights, open_tasks, pick};
use crate::support::desk::{Desk, INN, TWIN};

#[tokio::test]
async fn the_preview_says_what_the_revise_does_and_neither_writes_nor_waits() {
    let desk = Desk::start().await;
    let old = desk.claimed().await;
    let rows = old.book(TWIN).await;
    old.finalize().await.ok();
    let (entered, before) = (old.by(&desk.entry), desk.fingerprint().await);
    let moved = json!({"startDate": desk.date(2), "nights": nights(&["丽江", "大理", "大理"], 2)});

    let holder = desk.hold_lock(&old).await;
    let preview = entered.on_order("/revise?preview=true", moved.clone()).await.ok();
    entered
        .on_order("/revise?preview=true", json!({"startDate": desk.date(2), "nights": []}))
        .await
        .refused_for("nights");
    holder.run("commit").await;
    assert_eq!(desk.fingerprint().await, before);
    assert_eq!(pick(&preview["kept"], "stayDate dayNumber"), json!([[desk.date(2), 1]]));
    assert_eq!(pick(&preview["lost"], "stayDate"), json!([[desk.date(1)], [desk.date(3)]]));

    let revision = entered.on_order("/revise", moved).await.ok();
    assert_eq!(fields_of(&revision, "kept lost"), fields_of(&preview, "kept lost"));
    let new = old.current().await;
    assert_eq!((&preview["requirementId"], &revision["requirementId"]), (&json!(null), &json!(new.id.to_string())));
    assert_eq!(fields_of(&new.read().await, "status claimerName totalCost"), json!(["PROCESSING", "房务一", 600]));
    assert_eq!(
        new.rows_of("dayNumber readOnly arrange").await,
        json!([[null, true, "problem"], [1, false, "confirmed"], [null, true, "problem"]])
    );
    assert_eq!(desk.held(TWIN).await, [2, 2, 2]);
    assert_eq!(five_codes(&old, rows[1]).await, [808113, 808113, 808120, 808113, 808113]);
    old.transfer(desk.colleague.id, None).await.refused(808002);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn read_only_rows_can_only_be_removed_and_no_other_rule_counts_them() {
    let desk = Desk::start().await;
    let old = desk.claimed().await;
    let rows = old.book(TWIN).await;
    old.by(&desk.entry).revise(&desk.date(3), &["丽江"]).await.ok();
    let new = old.current().await;
    new.move_row(rows[0], TWIN.on(2, 2)).await.refused(808102);
    new.move_row(rows[0], TWIN.on(1, 2)).await.refused(809011);
    new.edit_row(rows[0], json!({"remark": "x"})).await.refused(809011);
    let surplus = async || pick(&desk.owner.get(&format!("{O}/surplus-rooms")).await.ok(), "kind stayDate amount");
    assert_eq!(surplus().await, json!([["READ_ONLY", desk.date(1), 600], ["READ_ONLY", desk.date(2), 600]]));

    assert_eq!(pick(&new.finalize().await.ok()["stays"], "checkIn nights"), json!([[desk.date(3), 1]]));
    new.delete_row(rows[0]).await.ok();
    assert_eq!(surplus().await, json!([["HOTEL_NOT_TOLD", desk.date(1), 600], ["READ_ONLY", desk.date(2), 600]]));

    new.post("/reopen", json!({})).await.ok();
    assert_eq!(new.clear_day(1).await.ok()["clearedCount"], 1);
    assert_eq!(desk.held(TWIN).await, [0, 2, 0]);
    new.release().await.ok();
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    assert_eq!(open_tasks(&new).await.as_array().unwrap().len(), 3);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_revise_back_takes_up_the_read_only_rows_whose_town_is_right() {
    let desk = Desk::start().await;
    let order = desk.enter(json!({"nights": nights(&["丽江", "束河", "丽江"], 2)})).await;
    order.claim().await.ok();
    let rows = order.book(TWIN).await;
    let entered = order.by(&desk.entry);
    entered.revise(&desk.date(5), &["丽江"]).await.ok();
    entered.revise(&desk.date(9), &["丽江"]).await.ok();

    let revision = entered.revise(&desk.date(1), &["丽江", "束河", "大理"]).await.ok();
    let kept = json!([[rows[0].to_string(), 1, "CONFIRMED"], [rows[1].to_string(), 2, "CONFIRMED"]]);
    assert_eq!(pick(&revision["kept"], "assignmentId dayNumber status"), kept);
    assert_eq!(pick(&revision["lost"], "stayDate"), json!([[desk.date(3)]]));
    entered.revise(&desk.date(1), &["丽江", "束河", "丽江"]).await.ok();
    assert_eq!(fields_of(&order.current().await.read().await, "totalCost openTaskCount"), json!([1800, 0]));
    assert_eq!(desk.held(TWIN).await, [2, 2, 2]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_read_only_row_stays_so_where_its_night_was_booked_anew() {
    let desk = Desk::start().await;
    let order = desk.claimed().await;
    order.book(TWIN).await;
    let entered = order.by(&desk.entry);
    entered.revise(&desk.date(1), &["大理"; 3]).await.ok();
    let elsewhere = order.current().await;
    elsewhere.place(&[TWIN.on(1, 2), INN.on(2, 2), INN.on(3, 2)]).await;
    elsewhere.confirm(2).await.ok();

    let revision = entered.revise(&desk.date(1), &["丽江"; 3]).await.ok();
    assert_eq!(pick(&revision["lost"], "stayDate"), json!([[desk.date(1)], [desk.date(2)]]));
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_cancel_and_a_delete_that_wait_behind_a_revise_act_on_the_successor() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let (cancelled, edited, reviser) = (desk.claimed().await, desk.claimed().await, desk.database.connect().await);
    cancelled.book(TWIN).await;
    let row = edited.place(&[TWIN.on(2, 1)]).await[0];
    let (entry, start, route) = (desk.entry.id, desk.date(2), nights(&["丽江"], 2));
    let revise = format!("select house.revise_order({entry}, id, '{start}', '{route}') from house.tour_order");
    reviser.run(&format!("begin; {revise}")).await;

    let cancel = tokio::spawn(cancelled.by(&desk.entry).cancel_order());
    let delete = tokio::spawn(edited.delete_row(row));
    desk.sql.wait_for_waiters(2).await;
    reviser.run("commit").await;
    cancel.await.unwrap().ok();
    delete.await.unwrap().ok();

    assert_eq!(cancelled.read().await["status"], "VOIDED");
    assert_eq!(fields_of(&cancelled.current().await.read().await, "status assignments"), json!(["CANCELLED", []]));
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    cancelled.by(&desk.entry).revise(&start, &["丽江"]).await.refused(100003);
    desk.sql.assert_invariants().await;
}
