//! One PostgreSQL for the whole run, and a database cloned from a template for each test.
//! The server's watchdog stops it when this process ends.

use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use holdfast::PrivatePostgres;

use super::{Sql, holdfast};

pub const PASSWORD: &str = "correct horse 电池";
const TEMPLATE: &str = "fixtures";
const TEMPLATE_FILES: [&str; 3] =
    ["sql/fixtures/staff.sql", "sql/fixtures/hotels.sql", "tests/it/support/template.sql"];

pub static CLUSTER: LazyLock<PrivatePostgres> = LazyLock::new(|| {
    let cluster = PrivatePostgres::temporary(&["fsync=off", "full_page_writes=off", "max_connections=400"]).unwrap();
    create_with_fixtures(&cluster, TEMPLATE);
    cluster
});

/// A new database with the staff, who all have `PASSWORD`, and the hotels.
pub fn create_with_fixtures(cluster: &PrivatePostgres, database: &str) {
    succeed(psql(cluster, "postgres").args(["-c", &format!("create database {database}")]));
    succeed(holdfast().arg("migrate").env("DATABASE_URL", cluster.url(database)));
    succeed(psql(cluster, database).args(TEMPLATE_FILES.iter().flat_map(|file| ["-f", file])));

    let mut set_password = holdfast();
    set_password.args(["user", "password", "admin"]).env("HOLDFAST_PASSWORD", PASSWORD);
    succeed(set_password.env("DATABASE_URL", cluster.url(database)));
    let share_it = "set session_replication_role = replica;
        insert into core.password select id, hash from core.app_user, core.password where id not in (0, user_id)";
    succeed(psql(cluster, database).args(["-c", share_it]));
}

/// The folder of a cluster's files and its socket.
pub fn folder_of(cluster: &PrivatePostgres) -> String {
    cluster.url("postgres").split("host=").nth(1).unwrap().into()
}

pub fn psql(cluster: &PrivatePostgres, database: &str) -> Command {
    let mut psql = Command::new(cluster.program("psql"));
    psql.args(["-X", "-q", "-v", "ON_ERROR_STOP=1", &cluster.url(database)]).env("PGCLIENTENCODING", "UTF8");
    psql
}

/// Returns what the command printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub struct Database {
    pub name: String,
    pub url: String,
}

impl Database {
    /// With the staff and the hotels of `sql/fixtures`, and no repeat window.
    pub async fn with_fixtures() -> Self {
        let database = Self::cloned_from(TEMPLATE).await;
        // As in a new database. Or every job would be overdue in a long run's later tests, and in no test run alone.
        database.connect().await.corrupt("update outbox.job set due_at = now() + least(every, '1 minute')").await;
        database
    }

    pub async fn empty() -> Self {
        Self::cloned_from("template0").await
    }

    async fn cloned_from(template: &str) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let server = Sql::connect(&CLUSTER.url("postgres")).await;
        server.run(&format!("create database {name} template {template} strategy file_copy")).await;
        Self { url: CLUSTER.url(&name), name }
    }

    pub async fn connect(&self) -> Sql {
        Sql::connect(&self.url).await
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        psql(&CLUSTER, "postgres").args(["-c", &format!("drop database {} with (force)", self.name)]).output().ok();
    }
}
