//! The server that both sides run on, and the yardstick's side of each comparison.

use std::process::Command;
use std::time::Duration;

use holdfast::PrivatePostgres;
use serde_json::{Value, json};

use crate::instance::{Instance, holdfast};
use crate::sql::Sql;

/// Each figure is the median of this many rounds, taken in turns with the yardstick's after one round to warm up.
pub const ROUNDS: usize = 3;
const PASSWORD: &str = "only for the benchmark";

pub struct Rig {
    pub postgres: PrivatePostgres,
    pub round: Duration,
}

/// A database with the staff fixtures, and an instance serving it.
pub struct Product {
    pub server: Instance,
    pub sql: Sql,
    pub url: String,
}

impl Rig {
    pub async fn start() -> Self {
        let seconds = std::env::var("BENCH_SECONDS").map_or(10, |seconds| seconds.parse().unwrap());
        let settings =
            ["fsync=on", "synchronous_commit=on", "max_connections=300", "shared_buffers=1GB", "max_wal_size=8GB"];
        let rig =
            Self { postgres: PrivatePostgres::temporary(&settings).unwrap(), round: Duration::from_secs(seconds) };

        let yardstick = Sql::connect(&rig.create_database("yardstick").await).await;
        yardstick.run(include_str!("yardstick/schema.sql")).await;
        let version: String = yardstick.value("show server_version").await;
        let cores = std::thread::available_parallelism().unwrap();
        println!("PostgreSQL {version}, {cores} cores, medians of {ROUNDS} rounds of {seconds} s");
        rig
    }

    pub async fn create_database(&self, name: &str) -> String {
        Sql::connect(&self.postgres.url("postgres")).await.run(&format!("create database {name}")).await;
        self.postgres.url(name)
    }

    pub async fn product(&self, database: &str, config: &str) -> Product {
        let url = self.create_database(database).await;
        // A job's connections stand idle while it loads its data.
        let config = format!("idle_timeout_ms = 3600000\n{config}");
        let product = Product { server: Instance::serve(&url, &config), sql: Sql::connect(&url).await, url };
        product.sql.run(include_str!("../../sql/fixtures/staff.sql")).await;
        product
    }

    /// Runs of `yardstick/{job}.pgbench` a second, over one round.
    pub async fn yardstick(&self, job: &str) -> f64 {
        let url = self.postgres.url("yardstick");
        Sql::connect(&url).await.run("vacuum analyze").await;
        let output = Command::new(self.postgres.program("pgbench"))
            .args(["-n", "-M", "prepared", "-c", "16", "-j", "2", "-T", &self.round.as_secs().to_string(), "-f"])
            .args([format!("benches/speed/yardstick/{job}.pgbench"), url])
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report = String::from_utf8(output.stdout).unwrap();
        report.split("tps = ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap().parse().unwrap()
    }
}

impl Product {
    pub async fn sign_in(&self, username: &str) -> String {
        let mut set_password = holdfast();
        set_password.args(["user", "password", username]).env("HOLDFAST_PASSWORD", PASSWORD);
        assert!(set_password.env("DATABASE_URL", &self.url).output().unwrap().status.success());

        let mut connection = crate::load::Connection::open(self.server.address(), "").await;
        let credentials = json!({"username": username, "password": PASSWORD}).to_string();
        let reply = connection.send("POST", "/v3/admin/auth/login", &credentials).await;
        serde_json::from_str::<Value>(reply).unwrap()["data"]["token"].as_str().unwrap().into()
    }

    /// The most memory that the server has had resident, as Linux reports it.
    pub fn peak_memory(&self) -> String {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.pid())).unwrap_or_default();
        let kib = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()?.parse::<f64>().ok());
        kib.map_or("not measured".into(), |kib| format!("{:.0} MB", kib * 1024.0 / 1e6))
    }
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
