//! A connection for tests: what a person in psql can do. The benchmark uses this file too.

use std::time::{Duration, Instant};

use serde_json::Value;
use tokio_postgres::error::DbError;
use tokio_postgres::types::FromSqlOwned;
use tokio_postgres::{Client, NoTls};

pub struct Sql(pub Client);

impl Sql {
    pub async fn connect(url: &str) -> Self {
        let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
        tokio::spawn(connection);
        Self(client)
    }

    pub async fn run(&self, sql: &str) {
        self.0.batch_execute(sql).await.unwrap_or_else(|error| panic!("{sql:.600}\n{error:?}"));
    }

    /// The error that the statements must end in.
    pub async fn refusal(&self, sql: &str) -> DbError {
        self.0.batch_execute(sql).await.expect_err(sql).as_db_error().unwrap().clone()
    }

    pub async fn value<T: FromSqlOwned>(&self, sql: &str) -> T {
        self.0.query_typed_one(sql, &[]).await.unwrap_or_else(|error| panic!("{sql:.600}\n{error:?}")).get(0)
    }

    /// The rows of a query, as JSON objects.
    pub async fn rows(&self, sql: &str) -> Vec<Value> {
        self.value(&format!("select array(select to_jsonb(r) from ({sql}) r)")).await
    }

    /// `what` follows FROM.
    pub async fn count(&self, what: &str) -> i64 {
        self.value(&format!("select count(*) from {what}")).await
    }

    pub async fn wait_until(&self, condition: &str) {
        let sql = format!("select coalesce(({condition}), false)");
        eventually(condition, || self.value(&sql)).await;
    }

    /// Until this many of the database's sessions are blocked on a lock, and have been for ten times as long as a
    /// request's first try waits: that one gives up, and its second try reads everything again.
    pub async fn wait_for_waiters(&self, count: usize) {
        let waiters = "pg_locks join pg_stat_activity using (pid)
            where datname = current_database() and not granted and waitstart < now() - interval '250 ms'";
        self.wait_until(&format!("(select count(*) from {waiters}) >= {count}")).await;
    }

    /// Moves business time forward, such as by `1 hour`, for every instance.
    pub async fn advance_clock(&self, by: &str) {
        let offset: String = self.value(&format!("select (core.now() - clock_timestamp() + '{by}')::text")).await;
        self.replace_clock(&format!("clock_timestamp() + interval '{offset}'")).await;
    }

    /// Stops business time at an instant, until it is advanced.
    pub async fn stop_clock(&self, at: &str) {
        let instant: String = self.value(&format!("select '{at}'::timestamptz::text")).await;
        self.replace_clock(&format!("timestamptz '{instant}'")).await;
    }

    async fn replace_clock(&self, now: &str) {
        self.run(&format!(
            "create or replace function core.now() returns timestamptz language sql as $$ select {now} $$"
        ))
        .await;
    }

    pub async fn set(&self, setting: &str, value: &str) {
        self.run(&format!("select ops.set_setting('{setting}', '{value}')")).await;
    }

    /// Writes past the guards and the triggers, to make data that the commands never would.
    pub async fn corrupt(&self, sql: &str) {
        self.run(&format!("begin; set local session_replication_role = replica; {sql}; commit")).await;
    }

    pub async fn assert_invariants(&self) {
        assert_eq!(self.rows("select * from ops.check_invariants()").await, [Value::Null; 0]);
    }
}

/// Polls a condition. The limit only keeps a broken test from hanging.
pub async fn eventually<F: Future<Output = bool>>(what: &str, is_true: impl Fn() -> F) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_true().await {
        assert!(Instant::now() < deadline, "never became true: {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
