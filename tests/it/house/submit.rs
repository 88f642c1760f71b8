use crate::support::desk::{Desk, TWIN};

#[tokio::test]
async fn a_submit_takes_stock_and_a_clear_returns_it() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 3)]).await;
    assert_eq!(desk.held(TWIN).await, [2, 3, 0]);
    assert_eq!(requirement.clear().await.ok()["clearedCount"], 2);
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    desk.sql.assert_invariants().await;
}
