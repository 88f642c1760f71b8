//! What a group's commands cost for each of its orders.

use serde_json::{Value, json};

use crate::support::desk::{Desk, TWIN, with};

/// A claimed group, with a row on each of its orders' three nights.
async fn planned_group(desk: &Desk, orders: i64) -> i64 {
    let (start, nights, owner) = (desk.date(1), &desk.order_body()["nights"], desk.owner.id);
    let item = |day| with(TWIN.on(day, 1), json!({"deductInventory": false}));
    let items: Value = (1..=3).map(item).collect();
    let create = format!("select (house.create_group(0, 'G{orders}', '{start}') ->> 'groupId')::bigint");
    let group: i64 = desk.sql.value(&create).await;
    let fill = format!(
        "select house.create_order(0, 'G{orders}-' || n, '{start}', '{nights}', null, 'G{orders}')
         from generate_series(1, {orders}) n;
         select house.form_group(0, {group}), house.claim_group({owner}, {group});
         select house.plan_group({owner}, {group}, '{items}')"
    );
    desk.sql.run(&fill).await;
    group
}

#[tokio::test]
async fn a_revise_reads_as_much_for_each_order_of_a_large_group_and_takes_one_lock_for_each() {
    let desk = Desk::start().await;
    let mut reads = Vec::new();
    for orders in [5, 50] {
        let (group, session) = (planned_group(&desk, orders).await, desk.database.connect().await);
        session.run("begin").await;
        let revised: Value = session.value(&format!("select house.revise_group(0, {group}, '{}')", desk.date(2))).await;
        let sizes = ["kept", "lost"].map(|list| revised[list].as_array().unwrap().len() as i64);
        assert_eq!(sizes, [2 * orders, orders]);
        assert_eq!(session.count("pg_locks where pid = pg_backend_pid() and locktype = 'advisory'").await, orders + 1);
        let read = "select sum(seq_tup_read + idx_tup_fetch)::bigint from pg_stat_xact_user_tables
            where schemaname = 'house'";
        reads.push(session.value::<i64>(read).await);
        session.run("commit").await;
    }
    assert!(reads[1] <= reads[0] * 11, "{reads:?}");
}

#[tokio::test]
async fn a_command_that_waited_behind_a_revise_holds_the_new_requirement() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let (group, reviser) = (planned_group(&desk, 2).await, desk.database.connect().await);
    reviser.run(&format!("begin; select house.revise_group(0, {group}, '{}')", desk.date(2))).await;
    let cancel = tokio::spawn(desk.entry.post("/v3/admin/order/orders/1/cancel", json!({"reason": "客人取消"})));
    desk.sql.wait_for_waiters(1).await;
    reviser.run("commit").await;
    cancel.await.unwrap().ok();
    assert_eq!(desk.sql.count("house.requirement where status = 'CANCELLED' and id > 2").await, 1);
    desk.sql.assert_invariants().await;
}
