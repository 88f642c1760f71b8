use std::process::Command;

use super::traffic::Traffic;
use crate::support::{App, CLUSTER, Database, Instance, psql, succeed};

#[tokio::test]
async fn a_dump_taken_under_load_restores_whole_and_serves() {
    let app = App::start().await;
    let fixtures = ["orders", "desk", "fleet", "sale"].map(|name| format!("--file=sql/fixtures/{name}.sql"));
    succeed(psql(&CLUSTER, &app.database.name).args(fixtures));
    let traffic = Traffic::start(&app.sql, &[&app.server.base]).await;
    traffic.wait_for_more(30).await;

    let (dump, restored) = (tempfile::NamedTempFile::new().unwrap(), Database::empty().await);
    let (url, file) = (app.database.url.clone(), dump.path().to_owned());
    let dumping =
        move || succeed(Command::new(CLUSTER.program("pg_dump")).args([&url, "--format=custom", "--file"]).arg(file));
    let audited_before: i64 = app.sql.count("core.audit").await;
    tokio::task::spawn_blocking(dumping).await.unwrap();
    traffic.finish(&app.sql).await;
    succeed(
        Command::new(CLUSTER.program("pg_restore"))
            .args(["--exit-on-error", "--dbname", &restored.url])
            .arg(dump.path()),
    );

    let sql = restored.connect().await;
    sql.assert_invariants().await;
    assert!(sql.count("core.audit").await >= audited_before);
    assert!(sql.refusal("delete from stock.hold").await.message().contains("refused"));

    let server = Instance::serve(&restored.url, "");
    app.user("admin").await.at(&server.base).get("/v3/admin/auth/me").await.ok();
    let traffic = Traffic::start(&sql, &[&server.base]).await;
    traffic.wait_for_more(30).await;
    assert_eq!(traffic.finish(&sql).await, [200]);
}
