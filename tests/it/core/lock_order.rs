//! One ranked table of lock spaces, and the witness that holds every test to it.

use crate::support::Database;

#[tokio::test]
async fn an_unlisted_space_is_an_error() {
    let database = Database::with_fixtures().await;
    let sql = database.connect().await;
    for helper in ["lock", "try_lock", "try_admit"] {
        let refusal = sql.refusal(&format!("select core.{helper}('sale:campaigns', 1)")).await;
        assert_eq!(refusal.message(), "the lock space sale:campaigns is not in core.lock_order");
    }
}

#[tokio::test]
async fn only_the_lock_helpers_take_advisory_locks() {
    let database = Database::with_fixtures().await;
    let takers = "select array(select oid::regproc::text from pg_proc
        where pronamespace <> 'pg_catalog'::regnamespace and prosrc ~ 'pg_(try_)?advisory' order by 1)";
    let takers: Vec<String> = database.connect().await.value(takers).await;
    assert_eq!(takers, ["core.lock", "core.try_lock", "core.wait_for_lock", "sale.try_lock_campaign"]);
}

#[tokio::test]
async fn the_witness_refuses_a_wait_out_of_order_and_nothing_else() {
    let database = Database::with_fixtures().await;
    let sql = database.connect().await;
    for (locks, in_order) in [
        ("house.lock_departure('G'), house.lock_requirement(1), house.lock_requirement(2)", true),
        ("house.lock_requirement(1), house.lock_departure('G')", false),
        ("house.lock_requirement(2), house.lock_requirement(1)", false),
        ("house.lock_departure('H'), house.lock_departure('G')", false),
        ("core.try_lock('house:req:write', 2), house.lock_requirement(1)", false),
        ("house.lock_requirement(2), core.try_lock('house:req:write', 1)", true),
        ("house.lock_requirement(1), house.lock_requirement(2), house.lock_requirement(1)", true),
        ("stock.lock_hotels('{1}'), house.lock_requirement(1)", false),
        ("outbox.locked_event(1), stock.lock_hotels('{1}')", false),
    ] {
        let statement = format!("select {locks}");
        if in_order {
            sql.run(&statement).await;
        } else {
            assert!(sql.refusal(&statement).await.message().ends_with("against core.lock_order"), "{locks}");
        }
    }
}
