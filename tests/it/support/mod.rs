//! What every test starts from: a database of its own, and the real binary serving it.

mod client;
mod cluster;
pub mod desk;
pub mod fuzz;
mod instance;
pub mod partner;
mod sql;

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

pub use client::{Answer, Caller, HTTP, id};
pub use cluster::{CLUSTER, Database, PASSWORD, create_with_fixtures, folder_of, psql, succeed};
pub use instance::{Instance, holdfast};
pub use sql::{Sql, eventually};

pub struct App {
    pub server: Instance,
    pub sql: Sql,
    pub database: Database,
    config: String,
}

impl App {
    pub async fn start() -> Self {
        Self::with_config("").await
    }

    pub async fn with_config(config: &str) -> Self {
        let database = Database::with_fixtures().await;
        let server = Instance::serve(&database.url, config);
        Self { server, sql: database.connect().await, database, config: config.into() }
    }

    pub fn another_instance(&self) -> Instance {
        Instance::serve(&self.database.url, &self.config)
    }

    pub fn anonymous(&self) -> Caller {
        Caller::anonymous(&self.server.base)
    }

    /// One of the staff in `sql/fixtures/staff.sql`. Every clone has the template's signing key, so one sign-in
    /// serves the whole run.
    pub async fn user(&self, username: &str) -> Caller {
        static SIGNED_IN: LazyLock<Mutex<HashMap<String, Caller>>> = LazyLock::new(Mutex::default);
        let known = SIGNED_IN.lock().unwrap().get(username).cloned();
        let caller = match known {
            Some(caller) => caller,
            None => self.sign_in(username, PASSWORD).await,
        };
        SIGNED_IN.lock().unwrap().insert(username.into(), caller.clone());
        caller.at(&self.server.base)
    }

    pub async fn sign_in(&self, username: &str, password: &str) -> Caller {
        self.anonymous().signed_in(username, password).await
    }

    pub async fn openapi(&self) -> serde_json::Value {
        HTTP.get(format!("{}/openapi.json", self.server.base)).send().await.unwrap().json().await.unwrap()
    }

    /// Polls until `/metrics` has this line.
    pub async fn wait_for_metric(&self, line: &str) {
        let url = format!("{}/metrics", self.server.base);
        let scrape = async || HTTP.get(&url).send().await.unwrap().text().await.unwrap();
        eventually(line, async || scrape().await.lines().any(|found| found == line)).await;
    }

    /// Changes if any business table does.
    pub async fn fingerprint(&self) -> String {
        self.sql.value("select test.fingerprint()").await
    }
}

/// Compares text with a file that is generated from the product. `UPDATE_SNAPSHOTS=1` rewrites the file.
#[track_caller]
pub fn assert_snapshot(path: &str, actual: &str) {
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, actual).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap_or_default();
    let difference = stored.lines().zip(actual.lines()).find(|(stored, actual)| stored != actual);
    assert!(stored == actual, "{path} is out of date; run with UPDATE_SNAPSHOTS=1 and review it: {difference:#?}");
}

/// For a server that cannot be told to choose its own. It is below the range that the kernel hands out, so that no
/// other test takes it while that server starts.
pub fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(10_000..32_000));
    ports.find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}
