use serde_json::json;

use crate::support::desk::{Desk, INN, TWIN};
use crate::support::id;

#[tokio::test]
async fn it_soft_deletes_rows_returns_their_stock_and_keeps_the_owner() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), INN.on(1, 1), TWIN.on(2, 2), TWIN.on(3, 2)]).await;
    requirement.confirm(1).await.ok();
    requirement.confirm(2).await.ok();

    assert_eq!(requirement.clear_day(1).await.ok(), json!({"clearedCount": 2}));
    assert_eq!(desk.held(TWIN).await, [0, 2, 2]);
    assert_eq!(requirement.clear().await.ok(), json!({"clearedCount": 2}));
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    assert_eq!(desk.sql.count("house.assignment where deleted_at is not null").await, 4);
    assert_eq!(id(&requirement.read().await["claimerId"]), desk.owner.id);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn clearing_nothing_is_a_success() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    assert_eq!(requirement.clear().await.ok()["clearedCount"], 0);
    assert_eq!(requirement.clear_day(99).await.ok()["clearedCount"], 0);
    requirement.clear_day(0).await.refused(808102);
}

#[tokio::test]
async fn holds_are_released_by_their_holder_even_when_statistics_saw_none_open() {
    let desk = Desk::start().await;
    desk.sql.set("house.repeat_window", "0s").await;
    let (owner, requirement) = (desk.owner.id, desk.claimed().await.id);
    let items = format!("[{}, {}, {}]", TWIN.on(1, 1), TWIN.on(2, 1), TWIN.on(3, 1));
    let submit = format!("select house.submit({owner}, {requirement}, '{items}')");
    let clear = format!("select house.clear({owner}, {requirement})");
    for statement in [&submit, &clear, "vacuum analyze stock.hold", &submit] {
        desk.sql.run(statement).await;
    }

    let session = desk.database.connect().await;
    session.run(&format!("begin; {clear}")).await;
    let scans = "select pg_stat_get_xact_numscans('stock.open_holds_by_night'::regclass)";
    assert_eq!(session.value::<i64>(scans).await, 0);
}
