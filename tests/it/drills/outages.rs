//! A database that dies, freezes, or runs out of something: Holdfast recovers, or says why not.

use std::process::{Command, Stdio};

use futures_util::future::join_all;
use holdfast::PrivatePostgres;
use nix::sys::signal::{Signal, kill};

use super::freeze::{freeze, postmaster};
use super::own_folder::{OwnFolder, add_hotel, first_admin, private_url, wait_until_ready};
use crate::support::{App, Caller, Instance, PASSWORD, Sql, create_with_fixtures, eventually, folder_of};

/// Has every new hotel run these statements first.
async fn before_each_hotel(sql: &Sql, statements: &str) {
    sql.run(&format!(
        "create or replace function public.meddle() returns trigger language plpgsql
         as $$ begin {statements}; return new; end $$;
         create or replace trigger meddle before insert on stock.hotel for each row execute function public.meddle()"
    ))
    .await;
}

async fn on_a_server_of_its_own(settings: &[&str]) -> (PrivatePostgres, Instance, Caller, Sql) {
    let postgres = PrivatePostgres::temporary(settings).unwrap();
    create_with_fixtures(&postgres, "holdfast");
    let server = Instance::serve(&postgres.url("holdfast"), "");
    let admin = Caller::anonymous(&server.base).signed_in("admin", PASSWORD).await;
    let sql = Sql::connect(&postgres.url("holdfast")).await;
    (postgres, server, admin, sql)
}

#[tokio::test]
async fn a_private_database_that_dies_is_started_again() {
    let folder = OwnFolder::new();
    let mut server = Instance::start(&mut folder.run(&["serve"]));
    let admin = first_admin(&server, &private_url(&server)).await;
    for (signal, name) in [(Signal::SIGKILL, "甲"), (Signal::SIGINT, "乙")] {
        add_hotel(&admin, name).await.ok();
        let (victim, pid_file) = (postmaster(&folder.path("postgres")), folder.path("postgres/postmaster.pid"));
        kill(victim, signal).unwrap();
        let is_replaced = |text: String| text.contains("ready") && !text.starts_with(&format!("{victim}\n"));
        eventually("another has started", || async { std::fs::read_to_string(&pid_file).is_ok_and(is_replaced) }).await;
        wait_until_ready(&server.base).await;
    }
    assert_eq!(admin.get("/v3/admin/resource/hotels").await.ok()["total"], 2);

    server.signal(Signal::SIGTERM);
    assert!(server.wait().success());
    assert!(!std::fs::exists(folder.path("postgres/postmaster.pid")).unwrap());
}

#[tokio::test]
#[ignore = "needs a mount namespace"]
async fn a_full_disk_is_named_and_recovered_from_once_it_has_room() {
    let folder = OwnFolder::new();
    // The small disk exists only for this process, and goes with it.
    let mut serve = Command::new("unshare");
    if !nix::unistd::geteuid().is_root() {
        serve.args(["--map-current-user", "--keep-caps"]);
    }
    serve.args(["--mount", "sh", "-c", r#"mount -t tmpfs -o size=128m,mode=755 tmpfs "$0" && exec "$@""#]);
    serve.args([&folder.path(""), env!("CARGO_BIN_EXE_holdfast"), "serve", "--data-dir", &folder.path("")]);
    let server = Instance::start(serve.env_remove("DATABASE_URL").stdin(Stdio::null()));
    let inside = format!("/proc/{}/root{}", server.pid(), folder.path(""));
    let url = format!("postgresql://holdfast@/postgres?host={inside}postgres");
    let (admin, sql) = (first_admin(&server, &url).await, Sql::connect(&url).await);

    // It is too small for a backup and a margin, which warns of what is to come.
    sql.wait_until("exists (select from ops.anomalies where type = 'BACKUP_FAILED' and evidence::text ~ 'full')").await;
    sql.run("create table public.ballast (filler text)").await;
    before_each_hotel(&sql, "insert into public.ballast select repeat('x', 1000) from generate_series(1, 50)").await;
    let filler = format!("{inside}filler");
    std::fs::write(&filler, vec![0; 128 << 20]).unwrap_err();

    let readiness = || Caller::anonymous(&server.base).with_header("x-language", "en").get("/readyz");
    assert!(add_hotel(&admin, "甲").await.refused(503).contains("disk is full"));
    assert!(readiness().await.refused(503).contains("disk is full"));
    kill(postmaster(&format!("{inside}postgres")), Signal::SIGKILL).unwrap();
    eventually("it is noticed", || async { server.log().contains("PostgreSQL has stopped") }).await;
    eventually("the cause is still named", || async { add_hotel(&admin, "甲").await.message.contains("is full") })
        .await;

    std::fs::remove_file(filler).unwrap();
    wait_until_ready(&server.base).await;
    add_hotel(&admin, "甲").await.ok();
}

#[tokio::test]
async fn another_servers_full_disk_fails_readiness_until_a_write_succeeds() {
    let app = App::start().await;
    let admin = app.user("admin").await;
    before_each_hotel(&app.sql, "raise disk_full").await;
    app.sql
        .run(
            "create function public.no_room() returns event_trigger language plpgsql as 'begin raise disk_full; end';
             create event trigger no_room on ddl_command_start when tag in ('CREATE TABLE AS')
             execute function public.no_room()",
        )
        .await;
    assert!(add_hotel(&admin, "甲").await.refused(503).contains("disk is full"));
    assert!(app.anonymous().get("/readyz").await.refused(503).contains("磁盘已满"));
    admin.get("/v3/admin/resource/hotels").await.ok();
    app.sql.run("drop event trigger no_room").await;
    app.anonymous().get("/readyz").await.ok();
}

#[tokio::test]
async fn a_full_lock_table_is_a_refusal_to_try_again() {
    let (_postgres, server, admin, sql) = on_a_server_of_its_own(&["fsync=off", "max_locks_per_transaction=10"]).await;
    before_each_hotel(&sql, "perform pg_advisory_xact_lock(n) from generate_series(1, 1000000) n").await;
    add_hotel(&admin, "甲").await.refused(100503);
    assert!(server.log().contains("lock table is full"));
    before_each_hotel(&sql, "null").await;
    add_hotel(&admin, "甲").await.ok();
}

#[tokio::test]
async fn a_command_that_runs_out_of_time_says_to_split_the_work() {
    let app = App::with_config("pool_size = 2").await;
    let admin = app.user("admin").await;
    let shorten_then_overrun = "if current_setting('statement_timeout') = '1s' then perform pg_sleep(30); end if;
        perform set_config('statement_timeout', '1s', false)";
    before_each_hotel(&app.sql, shorten_then_overrun).await;
    for name in ["甲", "乙", "丙"] {
        let answer = add_hotel(&admin, name).await;
        if answer.code != 200 {
            let message = answer.refused(503);
            return assert!(message.contains("split the file") && !message.contains("try again"), "{message}");
        }
    }
    panic!("none ran out of time");
}

#[tokio::test]
async fn a_frozen_database_gets_every_request_a_503_and_a_slow_one_does_not() {
    let (postgres, server, admin, sql) = on_a_server_of_its_own(&["fsync=off"]).await;
    // Longer than it takes to give up on a frozen one.
    before_each_hotel(&sql, "perform pg_sleep(12) where new.name = '慢'").await;
    add_hotel(&admin, "慢").await.ok();

    let frozen = freeze(&folder_of(&postgres));
    let names: Vec<String> = (0..40).map(|n| format!("酒店{n}")).collect();
    let answers = join_all(names.iter().map(|name| add_hotel(&admin, name)));
    let answers = tokio::time::timeout(std::time::Duration::from_secs(60), answers).await.expect("they hang");
    let messages: Vec<String> = answers.into_iter().map(|answer| answer.refused(503)).collect();
    assert!(messages.iter().any(|message| message.contains("may have taken effect")));
    assert!(add_hotel(&admin, "迟").await.refused(503).contains("nothing was done"));
    Caller::anonymous(&server.base).get("/readyz").await.refused(503);
    drop(frozen);

    wait_until_ready(&server.base).await;
    add_hotel(&admin, "迟").await.ok();
    let thawed_at: String = sql.value("select now()::text").await;
    sql.wait_until(&format!("select succeeded_at > '{thawed_at}' from ops.jobs where name = 'sale.expire_orders'"))
        .await;
    for (name, _) in names.iter().zip(&messages).filter(|(_, message)| message.contains("nothing was done")) {
        assert_eq!(sql.count(&format!("stock.hotel where name = '{name}'")).await, 0);
    }
}
