use serde_json::json;

use crate::house::support::Group;
use crate::support::desk::{Desk, TWIN};

#[tokio::test]
async fn each_invariant_of_the_job_sees_its_own_damage() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 2).await;
    group.members[0].book(TWIN).await;
    group.members[0].finalize().await.ok();
    group.members[1].place(&[TWIN.on(1, 2), TWIN.on(2, 2)]).await;
    group.members[1].ask(TWIN).await.ok();
    group.members[1].clear_day(2).await.ok();
    desk.sql.assert_invariants().await;

    for (damage, invariant) in [
        ("update house.tour_group set claimer_id = null", "member_has_group_owner"),
        ("update house.assignment set settlement_price = null", "finalized_is_covered"),
        ("update house.requirement set has_read_only_rows = true", "read_only_rows_are_flagged"),
        ("delete from house.task_line", "removed_booking_has_task"),
        ("update house.assignment set inquiry_id = 404 where inquiry_id is not null", "reply_fits_its_row"),
        ("update house.requirement set in_exception = true", "order_matches_requirement"),
    ] {
        desk.sql.run(&format!("begin; set local session_replication_role = replica; {damage}")).await;
        let found = desk.sql.rows("select distinct invariant from ops.check_invariants()").await;
        assert_eq!(found, [json!({"invariant": invariant})]);
        desk.sql.run("rollback").await;
    }
}
