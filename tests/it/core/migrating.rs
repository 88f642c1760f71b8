use crate::support::{Caller, Database, Instance, holdfast, succeed};

#[tokio::test]
async fn four_instances_starting_at_once_on_an_empty_database_all_come_up() {
    let database = Database::empty().await;
    let instances = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| Instance::serve(&database.url, ""))).map(|starting| starting.join().unwrap())
    });
    for instance in &instances {
        Caller::anonymous(&instance.base).get("/readyz").await.ok();
    }
    assert_eq!(instances.iter().filter(|instance| instance.log().contains("installed the rules")).count(), 1);
}

#[tokio::test]
async fn changed_rules_are_installed_and_newer_ones_left_alone() {
    let database = Database::with_fixtures().await;
    let sql = database.connect().await;
    let migrate = || succeed(holdfast().arg("migrate").env("DATABASE_URL", &database.url));
    let extra = "pg_proc where proname = 'from_another_release'";
    sql.run("create function house.from_another_release() returns int language sql as 'select 1'").await;

    sql.run("update core.installed_rules set revision = revision + 1, checksum = 'newer'").await;
    migrate();
    assert_eq!(sql.count(extra).await, 1);

    sql.run("update core.installed_rules set revision = 0, checksum = 'older'").await;
    migrate();
    assert_eq!(sql.count(extra).await, 0);
    assert_eq!(sql.value::<String>("select core.setting('house.repeat_window')").await, "0s", "choices survive");
}

#[tokio::test]
async fn installing_rules_passes_open_writers_and_restores_a_disabled_trigger() {
    let database = Database::with_fixtures().await;
    let (sql, writer) = (database.connect().await, database.connect().await);
    sql.run("alter table fleet.driver disable trigger guard; update core.installed_rules set checksum = 'older'").await;
    writer.run("begin; lock house.assignment, house.requirement, core.audit in row exclusive mode").await;

    succeed(holdfast().arg("migrate").env("DATABASE_URL", &database.url));
    assert_eq!(sql.count("pg_trigger where tgenabled = 'D'").await, 0);
}

#[tokio::test]
async fn an_edited_or_skipped_migration_stops_the_start() {
    for damage in [
        "update holdfast_migration set checksum = '1' where version = 2",
        "delete from holdfast_migration where version = 2",
    ] {
        let database = Database::with_fixtures().await;
        database.connect().await.run(damage).await;
        let output = holdfast().arg("migrate").env("DATABASE_URL", &database.url).output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("V2__stock"),
            "{output:?}"
        );
    }
}
