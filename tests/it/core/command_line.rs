use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::desk::{Desk, TWIN};
use crate::support::{Caller, Instance, PASSWORD, Sql, eventually, holdfast, succeed};

fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success(), "{command:?} succeeded");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[tokio::test]
async fn the_demo_is_sound_and_leaves_nothing_behind_even_when_killed() {
    let mut demo = Instance::start(holdfast().arg("demo"));
    let between = |before, after| demo.banner.split(before).nth(1).unwrap().split(after).next().unwrap().to_owned();
    let (password, url) = (between("Password: ", '\n'), between("psql '", '\''));
    let credentials = json!({"username": "coordinator1", "password": password});
    Caller::anonymous(&demo.base).post("/v3/admin/auth/login", credentials).await.ok();
    Sql::connect(&url).await.assert_invariants().await;

    let folder = Path::new(url.split("host=").nth(1).unwrap());
    assert!(folder.exists());
    demo.kill();
    eventually("the demo's database is removed", || async { !folder.exists() }).await;
}

#[tokio::test]
async fn serve_keeps_a_private_database_across_restarts() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    let run = |args: &[&str]| {
        let mut command = holdfast();
        command.args(args).arg("--data-dir").arg(folder.path().join("数据 dir")).env("HOLDFAST_PASSWORD", PASSWORD);
        command
    };

    let mut first = Instance::start(&mut run(&["serve"]));
    succeed(&mut run(&["user", "add", "boss", "--role", "SUPER_ADMIN"]));
    assert!(failure(&mut run(&["user", "add", "other", "--role", "KING"])).contains("HOUSE_COORDINATOR"));
    assert!(failure(&mut run(&["serve", "--listen", "127.0.0.1:0"])).contains("another holdfast"));
    first.signal(Signal::SIGTERM);
    assert!(first.wait().success());
    assert!(!folder.path().join("数据 dir/postgres/postmaster.pid").exists());

    let mut second = Instance::start(&mut run(&["serve"]));
    let credentials = json!({"username": "boss", "password": PASSWORD});
    assert_eq!(
        Caller::anonymous(&second.base).post("/v3/admin/auth/login", credentials).await.ok()["role"],
        "SUPER_ADMIN"
    );
    second.signal(Signal::SIGINT);
    assert!(second.wait().success());
}

#[tokio::test]
async fn a_stop_lets_requests_under_way_finish() {
    let mut desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let requirement = desk.claimed().await;
    let holder = desk.hold_lock(&requirement).await;
    let waiting = tokio::spawn(requirement.submit(&[TWIN.on(1, 1)]));
    desk.sql.wait_until("exists (select from ops.locks where state = 'waiting')").await;

    desk.server.signal(Signal::SIGTERM);
    eventually("it begins to stop", || async { desk.server.log().contains("stopping") }).await;
    holder.run("commit").await;
    waiting.await.unwrap().ok();
    assert!(desk.app.server.wait().success());
}

#[tokio::test]
async fn check_fails_on_a_finding() {
    let desk = Desk::start().await;
    desk.claimed().await.place(&[TWIN.on(1, 1)]).await;
    let mut check = holdfast();
    check.arg("check").env("DATABASE_URL", &desk.database.url);
    assert_eq!(succeed(&mut check), "All invariants hold.\n");
    desk.sql.corrupt("delete from stock.hold").await;
    assert!(failure(&mut check).contains("row_has_its_hold\tassignment 1"));
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let demo = failure(holdfast().args(["demo", "--listen", "127.0.0.1:0"]).env("HOLDFAST_PG_BIN", "/no/such/folder"));
    assert!(demo.contains("apt-get install postgresql") && demo.contains("postgresql-contrib"), "{demo}");
    let unreachable =
        failure(holdfast().arg("migrate").env("DATABASE_URL", "postgresql://u:hunter2@/db?host=/no/such/folder"));
    assert!(unreachable.contains("cannot reach the database") && !unreachable.contains("hunter2"), "{unreachable}");
}

#[test]
fn a_downloaded_postgresql_that_lacks_a_library_says_so_and_is_kept() {
    // The data is of a version that is installed nowhere else.
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    let complaint = "error while loading shared libraries: libxml2.so.2";
    let script = format!("#!/bin/sh\necho '{complaint}' >&2; exit 127");
    for (name, text) in [("postgres/PG_VERSION", "99"), ("postgresql-99/bin/postgres", &script)] {
        let file = folder.path().join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        // Written by another process: a file that any child of ours has open cannot be run.
        succeed(Command::new("sh").args(["-c", r#"echo "$1" > "$0" && chmod +x "$0""#]).arg(file).arg(text));
    }
    let mut migrate = holdfast();
    migrate.args(["migrate", "--data-dir"]).arg(folder.path());
    let said = failure(migrate.env_remove("HOLDFAST_PG_BIN").env("CACHE_DIRECTORY", folder.path()));
    assert!(said.contains(complaint) && !said.contains("Downloading"), "{said}");
}
