use futures_util::future::join_all;
use serde_json::json;

use crate::support::desk::{Desk, TWIN};
use crate::support::id;

const GOOD_REASON: Option<&str> = Some("原负责人今天起休假十天");

#[tokio::test]
async fn one_claim_wins_and_the_others_learn_who() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let requirement = desk.pooled().await;
    let callers = [&desk.owner, &desk.colleague, &desk.admin];
    let answers = join_all(callers.map(|caller| requirement.by(caller).claim())).await;

    let read = requirement.read().await;
    assert_eq!(read["status"], "PROCESSING");
    for (caller, answer) in callers.into_iter().zip(answers) {
        if caller.id == id(&read["claimerId"]) {
            answer.ok();
        } else {
            assert!(answer.refused(809001).contains(read["claimerName"].as_str().unwrap()));
        }
    }
    desk.missing().claim().await.refused(100001);
}

#[tokio::test]
async fn a_transfer_takes_the_rows_along_and_is_recorded() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2)]).await;
    requirement
        .post("/transfer", json!({"toUserId": desk.colleague.id.to_string(), "skipUpperLimit": true}))
        .await
        .ok();

    requirement.confirm(1).await.refused(808110);
    requirement.by(&desk.colleague).confirm(1).await.ok();
    let recorded =
        "ops.audit where op_type = 'TRANSFER' and actor = 'coordinator1' and detail -> 'skipUpperLimit' = 'true'";
    assert_eq!(desk.sql.count(recorded).await, 1);
}

#[tokio::test]
async fn transfer_refusals_come_in_order() {
    let desk = Desk::start().await;
    let (requirement, cancelled) = (desk.claimed().await, desk.claimed().await);
    cancelled.by(&desk.entry).cancel_order().await.ok();
    let by_admin = requirement.by(&desk.admin);

    // Each of these is also wrong in every later way.
    requirement.post("/transfer", json!({})).await.refused_for("toUserId");
    desk.missing().transfer(999, Some(&"长".repeat(201))).await.refused_for("reason");
    desk.missing().transfer(999, None).await.refused(808002);
    cancelled.by(&desk.colleague).transfer(999, None).await.refused(808002);
    desk.pooled().await.transfer(999, None).await.refused(808001);
    requirement.by(&desk.colleague).transfer(999, None).await.refused(808010);
    by_admin.transfer(999, Some("  ")).await.refused(808012);
    by_admin.transfer(999, Some("  一二三四五六七八九  ")).await.refused(808016);
    by_admin.transfer(999, Some("一二三四五六七八九十")).await.refused(808011);
    requirement.transfer(desk.entry.id, None).await.refused(808011);
    requirement.transfer(desk.owner.id, Some(&"长".repeat(200))).await.refused(808014);

    desk.admin.post(&format!("/v3/admin/users/{}/disable", desk.colleague.id), json!({})).await.ok();
    requirement.transfer(desk.colleague.id, None).await.refused(808011);
    desk.sql.set("house.transfer_needs_reason", "true").await;
    requirement.transfer(999, None).await.refused(808012);
}

#[tokio::test]
async fn coordinators_get_three_transfers_and_an_admin_is_not_counted() {
    let desk = Desk::start().await;
    let mine = desk.claimed().await;
    let (theirs, by_admin) = (mine.by(&desk.colleague), mine.by(&desk.admin));
    let (me, them) = (desk.owner.id, desk.colleague.id);

    mine.transfer(them, None).await.ok();
    by_admin.transfer(me, GOOD_REASON).await.ok();
    mine.transfer(them, None).await.ok();
    theirs.transfer(me, None).await.ok();
    mine.post("/transfer", json!({"toUserId": them, "skipUpperLimit": true})).await.refused(808013);
    mine.transfer(me, None).await.refused(808014);

    mine.release().await.ok();
    mine.claim().await.ok();
    mine.transfer(them, None).await.refused(808013);
    by_admin.transfer(them, GOOD_REASON).await.ok();
}

#[tokio::test]
async fn a_release_returns_inquiries_but_never_confirmed_rooms() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2)]).await;
    requirement.confirm(1).await.ok();

    requirement.post("/release", json!({"reason": "长".repeat(201)})).await.refused_for("reason");
    desk.pooled().await.release().await.refused(808020);
    requirement.by(&desk.colleague).release().await.refused(808020);
    requirement.by(&desk.admin).release().await.refused(808020);
    requirement.release().await.refused(808021);

    requirement.clear_day(1).await.ok();
    requirement.release().await.ok();
    let read = requirement.read().await;
    assert_eq!(
        (&read["status"], &read["claimerId"], &read["assignments"]),
        (&json!("PENDING"), &json!(null), &json!([]))
    );
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    assert_eq!(desk.sql.count("ops.audit where op_type = 'RELEASE'").await, 1);
}
