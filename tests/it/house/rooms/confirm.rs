use serde_json::json;

use crate::support::desk::{DOUBLE, Desk, INN, TWIN};

#[tokio::test]
async fn it_keeps_the_named_rows_and_returns_the_others_stock() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[DOUBLE.on(1, 1)]).await;
    requirement.confirm(1).await.ok();
    let rows = requirement.place(&[TWIN.on(1, 2), INN.on(1, 2), INN.on(2, 2)]).await;
    assert!(requirement.confirm_only(1, &[rows[0]]).await.ok().is_null());

    let arranged: Vec<_> = requirement.rows().await.iter().map(|row| row["arrange"].clone()).collect();
    assert_eq!(arranged, ["confirmed", "confirmed", "waiting"]);
    assert_eq!(desk.held(DOUBLE).await, [1, 0, 0]);
    assert_eq!(desk.held(TWIN).await, [2, 0, 0]);
    assert_eq!(desk.held(INN).await, [0, 2, 0]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_absent_or_empty_list_keeps_all() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement
        .place(&[1, 2, 3].into_iter().flat_map(|day| [TWIN.on(day, 1), INN.on(day, 1)]).collect::<Vec<_>>())
        .await;
    requirement.confirm(1).await.ok();
    requirement.confirm_only(2, &[]).await.ok();
    requirement.post("/assignments/days/3/confirm", json!({"keepAssignmentIds": null})).await.ok();
    assert_eq!(desk.sql.count("ops.assignments where status = 'CONFIRMED'").await, 6);
}

#[tokio::test]
async fn its_refusals_write_nothing() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let rows = requirement.place(&[TWIN.on(1, 1), TWIN.on(2, 1)]).await;
    requirement.confirm(2).await.ok();
    let before = desk.fingerprint().await;

    for day in [0, -1, 4] {
        requirement.confirm(day).await.refused(808102);
    }
    requirement.confirm(3).await.refused(808118);
    requirement.confirm_only(2, &[rows[1]]).await.refused(808118);
    requirement.confirm_only(1, &[rows[0], rows[1]]).await.refused(808123);
    requirement.confirm_only(1, &[999]).await.refused(808123);
    requirement.post("/assignments/days/one/confirm", json!({})).await.refused_for("dayNumber");
    assert_eq!(desk.fingerprint().await, before);
}
