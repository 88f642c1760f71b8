//! The order of the checks that the paths share. Each request here is also wrong in the ways that come later.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::desk::{Desk, Requirement, TWIN, with};

/// The codes of submit, confirm, move, clear and clear-day, each for a day that the order does not have.
async fn five_paths(requirement: &Requirement, row: i64) -> [i64; 5] {
    [
        requirement.submit(&[TWIN.on(9, 99)]).await.code,
        requirement.confirm(9).await.code,
        requirement.move_row(row, TWIN.on(9, 99)).await.code,
        requirement.clear().await.code,
        requirement.clear_day(0).await.code,
    ]
}

#[tokio::test]
async fn sign_in_and_role_come_before_shape_and_shape_before_the_lock() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let _holder = desk.hold_lock(&requirement).await;

    for (caller, code) in [(desk.anonymous(), 401), (desk.user("lead").await, 808091), (desk.entry.clone(), 808090)] {
        let refused = requirement.by(&caller);
        assert_eq!(five_paths(&refused, 1).await, [code; 5]);
        let malformed = ["/assignments", "/transfer", "/release", "/claim"].map(|path| refused.post(path, json!(7)));
        assert!(join_all(malformed).await.iter().all(|answer| answer.code == code));
    }
    let unstated = with(TWIN.on(9, 1), json!({"deductInventory": Value::Null}));
    requirement.submit(&[unstated.clone(), TWIN.on(1, 0)]).await.refused(400);
    requirement.submit(&[unstated]).await.refused(808124);
    requirement.submit(&[]).await.refused(808111);
}

#[tokio::test]
async fn the_lock_comes_before_anything_is_read() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "20ms").await;
    let _holder = desk.hold_lock(&desk.missing()).await;
    assert_eq!(five_paths(&desk.missing(), 1).await, [100503; 5]);
}

#[tokio::test]
async fn then_existence_ownership_the_order_and_the_day() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 1)]).await[0];

    assert_eq!(five_paths(&desk.missing(), row).await, [808100, 808100, 808120, 808100, 808100]);
    assert_eq!(five_paths(&desk.pooled().await, row).await, [808116, 808116, 808120, 808116, 808116]);
    assert_eq!(five_paths(&requirement.by(&desk.colleague), row).await, [808110; 5]);
    assert_eq!(five_paths(&requirement.by(&desk.admin), row).await, [808110; 5]);
    assert_eq!(five_paths(&requirement, row).await, [808102, 808102, 808102, 200, 808102]);

    requirement.by(&desk.entry).cancel_order().await.ok();
    assert_eq!(five_paths(&requirement.by(&desk.colleague), row).await, [808110, 808110, 808120, 808110, 808110]);
    assert_eq!(five_paths(&requirement, row).await, [808119, 808119, 808120, 200, 808102]);
}
