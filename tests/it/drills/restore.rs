//! `holdfast backup`, `holdfast restore`, and the private database's daily backups.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use nix::sys::signal::Signal;
use serde_json::json;

use super::own_folder::{OwnFolder, add_hotel, first_admin, private_url};
use crate::outbox::Outbox;
use crate::support::partner::{Partner, Service};
use crate::support::{App, Caller, Database, HTTP, Instance, PASSWORD, Sql, holdfast, succeed};

fn on(database: &Database, args: &[&str]) -> Command {
    let mut command = holdfast();
    command.args(args).env("DATABASE_URL", &database.url);
    command
}

#[track_caller]
fn assert_refused(command: &mut Command, reason: &str) {
    let output = command.output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(reason), "{output:?}");
}

fn names_in(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

async fn page(caller: &Caller, path: &str) -> String {
    let cookie = format!("holdfast_session={}; holdfast_language=en", caller.token.as_ref().unwrap());
    HTTP.get(format!("{}{path}", caller.base)).header("cookie", cookie).send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn a_restore_sends_nothing_until_a_person_has_looked_and_nothing_twice() {
    let (partner, folder) = (Partner::start(), OwnFolder::new());
    let (config, file) = (partner.config_for(&["sms", "webhook.alerts"], 30_000), folder.path("a.dump"));
    let outbox = Outbox::with_config(&config).await;
    outbox.hurry().await;

    // The backup has it as queued, and it is sent afterwards.
    outbox
        .app
        .sql
        .run("select ops.pause_kind('test.message', 'held'), ops.pause_kind('test.pay', 'by a person')")
        .await;
    let sent = outbox.message(1).await;
    succeed(&mut on(&outbox.app.database, &["backup", &file]));
    outbox.app.sql.run("select ops.resume_kind('test.message')").await;
    outbox.until(sent, "outcome = 'ACCEPTED'").await;

    let restored = Database::empty().await;
    succeed(&mut on(&restored, &["restore", &file]));
    let (server, sql) = (Instance::serve(&restored.url, &config), restored.connect().await);
    sql.run("set search_path = holdfast_command, public").await;
    sql.run("select ops.resume_kind('test.message')").await;
    sql.run(
        r#"select outbox.enqueue('test.other_message', 2, '{"phone": "13800138001", "template": "t",
        "params": {}, "text": "新"}')"#,
    )
    .await;
    sql.wait_until(&format!("select outcome = 'ACCEPTED' from ops.events where id = {sent}")).await;
    sql.wait_until("exists (select from ops.events where kind = 'outbox.alert_webhook' and outcome = 'ACCEPTED')")
        .await;
    assert_eq!(partner.calls(Service::Messages).len(), 1);

    let admin = Caller::anonymous(&server.base).signed_in("admin", PASSWORD).await;
    assert!(page(&admin, "/users").await.contains("Restored from a backup"));
    let anomaly: i64 = sql.value("select id from ops.anomalies where type = 'RESTORED'").await;
    let review = json!({"outcome": "RESOLVED", "reason": "已核对"});
    admin.post(&format!("/v3/admin/ops/anomalies/{anomaly}/settle"), review).await.ok();
    sql.wait_until("select outcome = 'ACCEPTED' from ops.events where kind = 'test.other_message'").await;
    assert_eq!(
        sql.rows("select kind from ops.event_kinds where paused_at is not null").await,
        [json!({"kind": "test.pay"})]
    );
    assert!(!page(&admin, "/users").await.contains("Restored from a backup"));
    sql.assert_invariants().await;
}

#[tokio::test]
async fn a_restore_revives_no_token_and_gives_out_no_id_again() {
    let (app, folder) = (App::start().await, OwnFolder::new());
    let (admin, file) = (app.user("admin").await, folder.path("a.dump"));
    let program = admin.post("/v3/admin/api-tokens", json!({"name": "程序"})).await.ok();
    succeed(&mut on(&app.database, &["backup", &file]));
    let lost = add_hotel(&admin, "甲").await.ok();

    let restored = Database::empty().await;
    succeed(&mut on(&restored, &["restore", &file]));
    let server = Instance::serve(&restored.url, "");
    for earlier in [admin.with_token(program["token"].as_str().unwrap()), admin] {
        earlier.at(&server.base).get("/v3/admin/auth/me").await.refused(401);
    }
    let admin = Caller::anonymous(&server.base).signed_in("admin", PASSWORD).await;
    assert_ne!(add_hotel(&admin, "甲").await.ok()["hotelId"], lost["hotelId"]);
}

#[tokio::test]
async fn nothing_is_overwritten_unasked_and_half_a_backup_is_none() {
    let (mut app, folder) = (App::start().await, OwnFolder::new());
    let (file, half) = (folder.path("a.dump"), folder.path("half.dump"));
    succeed(&mut on(&app.database, &["backup", &file]));
    assert_eq!(std::fs::metadata(&file).unwrap().mode() & 0o777, 0o600);
    assert_refused(&mut on(&app.database, &["backup", &file]), "exists already");
    assert_refused(&mut folder.run(&["backup", &half]), "has no database");

    // pg_dump fails, at a table that this role may not read.
    let role = format!("reader_{}", app.database.name);
    app.sql.run(&format!("create role {role} login; grant usage on schema core to {role}")).await;
    let as_reader = app.database.url.replace("holdfast@", &format!("{role}@"));
    assert_refused(holdfast().args(["backup", &half]).env("DATABASE_URL", as_reader), "pg_dump failed");
    assert_eq!(names_in(&folder.path("")), ["a.dump"]);

    add_hotel(&app.user("admin").await, "备份之后").await.ok();
    assert_refused(&mut on(&app.database, &["restore", "--replace", &file]), "stop every instance");
    app.server.kill();
    let before = app.fingerprint().await;
    let whole = std::fs::read(&file).unwrap();
    std::fs::write(&half, &whole[..whole.len() - 100]).unwrap();
    assert_refused(&mut on(&app.database, &["restore", "--replace", &half]), "not a whole backup");
    assert_refused(&mut on(&app.database, &["restore", &file]), "add --replace");

    // A load that fails late, here on a table that is in its way, undoes the emptying too.
    app.sql.run("create table public.own (id integer)").await;
    succeed(&mut on(&app.database, &["backup", &folder.path("b.dump")]));
    let mut clashing = on(&app.database, &["restore", "--replace", &folder.path("b.dump")]);
    let elsewhere = OwnFolder::new();
    assert_refused(clashing.current_dir(&elsewhere.0), "nothing was restored");
    assert_eq!(app.fingerprint().await, before);

    succeed(on(&app.database, &["restore", "--replace", &file]).current_dir(&folder.0));
    assert_eq!(app.sql.count("stock.hotel where name = '备份之后'").await, 0);
    let saved = names_in(&folder.path("")).into_iter().find(|name| name.starts_with("before-restore")).unwrap();
    let other = Database::empty().await;
    succeed(&mut on(&other, &["restore", &folder.path(&saved)]));
    assert_eq!(other.connect().await.count("stock.hotel where name = '备份之后'").await, 1);
}

#[tokio::test]
async fn the_last_releases_dump_restores_paused() {
    let database = Database::empty().await;
    succeed(&mut on(&database, &["restore", "tests/it/core/releases/1.dump"]));
    let sql = database.connect().await;
    assert_eq!(sql.count("ops.event_kinds where kind = 'sale.refund' and paused_at is not null").await, 1);
    sql.run("select outbox.deliver_news() from generate_series(1, 50)").await;
    assert_eq!(sql.count("outbox.news").await, 0);
    sql.assert_invariants().await;
}

#[tokio::test]
async fn the_private_database_backs_itself_up_each_day_and_is_restored() {
    let folder = OwnFolder::new();
    let backups = folder.path("backups");
    std::fs::write(&backups, "in the way").unwrap();
    let mut server = Instance::start(&mut folder.run(&["serve"]));
    let (admin, sql) = (first_admin(&server, &private_url(&server)).await, Sql::connect(&private_url(&server)).await);
    sql.wait_until("exists (select from outbox.anomaly where type = 'BACKUP_FAILED' and alerted_at is not null)").await;
    assert!(page(&admin, "/backups").await.contains("No backup is on record"));

    std::fs::remove_file(&backups).unwrap();
    std::fs::create_dir(&backups).unwrap();
    for name in (10..30).map(|day| format!("daily-200001{day}T000000Z.dump")).chain(["mine.dump".into()]) {
        std::fs::write(format!("{backups}/{name}"), "").unwrap();
    }
    add_hotel(&admin, "甲").await.ok();
    sql.advance_clock("1 hour").await;
    sql.wait_until("select status = 'RESOLVED' from ops.anomalies where type = 'BACKUP_FAILED'").await;
    let kept = names_in(&backups);
    assert_eq!((kept.len(), &*kept[0], &*kept[14]), (15, "daily-20000117T000000Z.dump", "mine.dump"));
    assert!(page(&admin, "/backups").await.contains(&kept[13]));
    assert!(!sql.value::<bool>("select outbox.is_backup_due()").await);
    sql.advance_clock("1 day").await;
    sql.wait_until("select count(*) >= 2 from ops.backups where error is null").await;

    add_hotel(&admin, "乙").await.ok();
    let daily = format!("{backups}/{}", kept[13]);
    assert_refused(&mut folder.run(&["restore", "--replace", &daily]), "stop it first");
    server.signal(Signal::SIGTERM);
    assert!(server.wait().success());
    std::fs::write(folder.path("postgres/global/pg_control"), "").unwrap();
    assert_refused(&mut folder.run(&["migrate"]), "the latest backup in");
    std::fs::rename(folder.path("postgres"), folder.path("damaged")).unwrap();
    assert_refused(&mut folder.run(&["migrate"]), "the database is gone");
    succeed(&mut folder.run(&["restore", &daily]));
    succeed(&mut folder.run(&["restore", "--replace", &daily]));
    let server = Instance::start(&mut folder.run(&["serve"]));
    let admin = Caller::anonymous(&server.base).signed_in("boss", PASSWORD).await;
    assert_eq!(admin.get("/v3/admin/resource/hotels").await.ok()["total"], 1);
}
