//! The two database roles that docs/operations.md describes.

use std::process::Command;

use super::traffic::Traffic;
use crate::support::{CLUSTER, Database, Instance, PASSWORD, Sql, holdfast, succeed};

#[tokio::test]
async fn an_owner_that_is_no_superuser_runs_it_and_a_reader_only_reads() {
    let database = Database::empty().await;
    let as_role = |role: &str| database.url.replace("//holdfast@", &format!("//{role}@"));
    let superuser = database.connect().await;
    superuser.run("create role plain_owner login; create role on_call login").await;
    superuser.run(&format!("alter database {} owner to plain_owner", database.name)).await;

    let url = as_role("plain_owner");
    let server = Instance::serve(&url, "");
    let load = ["-X", "-v", "ON_ERROR_STOP=1", "-f", "sql/fixtures/install.sql", &url];
    succeed(Command::new(CLUSTER.program("psql")).args(load));
    succeed(
        holdfast().args(["user", "password", "admin"]).env("HOLDFAST_PASSWORD", PASSWORD).env("DATABASE_URL", &url),
    );
    let owner = Sql::connect(&url).await;
    let traffic = Traffic::start(&owner, &[&server.base]).await;
    traffic.wait_for_more(20).await;
    assert_eq!(traffic.finish(&owner).await, [200]);

    owner.run("select ops.admit_reader('on_call')").await;
    owner.run("create table house.from_an_upgrade (id int); update core.installed_rules set checksum = 'older'").await;
    succeed(holdfast().arg("migrate").env("DATABASE_URL", &url));

    let reader = Sql::connect(&as_role("on_call")).await;
    reader.run("table house.from_an_upgrade").await;
    reader.assert_invariants().await;
    let open_refund = r#"'{"method": "ONLINE", "order_id": 1, "refund_due_at": "2030-01-01"}'"#;
    reader.run(&format!("select sale.refund_status(json_populate_record(null::sale.payment, {open_refund}))")).await;
    for view in
        reader.value::<Vec<String>>("select array_agg(viewname::text) from pg_views where schemaname = 'ops'").await
    {
        reader.run(&format!("table ops.{view}")).await;
    }
    for forbidden in [
        "table core.password",
        "table core.signing_key",
        "table house.inquiry_token",
        "table sale.sign_in_code",
        "table core.first_admin_link",
        "select id_number from house.guest",
        "select phone from sale.member",
        "select content from house.receipt",
        "select payload from outbox.event",
        "select ops.set_setting('house.lock_wait', '1s')",
        "select house.claim(1, ops.requirement_id('DEMO-1'))",
        "set search_path = holdfast_command; delete from stock.hold",
    ] {
        assert!(reader.refusal(forbidden).await.message().starts_with("permission denied"), "{forbidden}");
    }
    assert!(!server.log().contains("ERROR"), "{}", server.log());
}
