//! The one way to PostgreSQL.
//!
//! Each statement is typed, and a transaction of its own: one round trip, and no transaction or lock left on a
//! connection for its next borrower.

mod arguments;
mod brief_locks;
pub mod dump;
mod error;
mod health;
pub mod migrate;
pub mod private;
mod returned;
mod session;
mod shared_commit;
mod statement;
mod tls;
mod url;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::anyhow;
use deadpool_postgres::{Hook, HookError, Manager, Object, Pool, PoolError, Runtime};
use tokio::time::{Instant, timeout_at};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_util::task::TaskTracker;

pub use arguments::{Arg, Args, Arguments, Json, SqlValue};
pub(crate) use arguments::{Fields, args, json_argument, sql_value};
pub use error::{Error, Message};
pub use returned::{Returned, decode};
pub use statement::Statement;
pub use url::Target;

/// How long a request may wait before the database has told it what `house.lock_wait` is.
const DEFAULT_WAIT: Duration = Duration::from_secs(3);
/// It needs new pages, about 2 MB of them, and leaves nothing behind.
const WRITE_PROBE: &str =
    "create temporary table probe on commit drop as select repeat('x', 1000) from generate_series(1, 2000)";

#[derive(Clone)]
pub struct Db {
    pool: Pool,
    target: Arc<Target>,
    sessions: Arc<session::Sessions>,
    traffic: Arc<shared_commit::Traffic>,
    in_flight: TaskTracker,
}

impl Db {
    pub fn new(target: &Target, pool_size: usize) -> anyhow::Result<Self> {
        let sessions = Arc::new(session::Sessions::new(target));
        let hooked = sessions.clone();
        let pool = Pool::builder(Manager::new(target.config.clone(), target.tls.clone()))
            .max_size(pool_size)
            .runtime(Runtime::Tokio1)
            .post_create(Hook::async_fn(move |client, _| {
                let sessions = hooked.clone();
                Box::pin(async move { sessions.set_up(client).await.map_err(HookError::Backend) })
            }))
            .build()?;
        Ok(Self {
            pool,
            target: Arc::new(target.clone()),
            sessions,
            traffic: Arc::new(shared_commit::Traffic::new(pool_size)),
            in_flight: TaskTracker::new(),
        })
    }

    pub async fn rows(&self, statement: Statement) -> Result<Vec<Row>, Error> {
        let connection = self.connection(Instant::now() + DEFAULT_WAIT).await?;
        let db = self.clone();
        self.detached(async move { db.rows_on(connection, &statement).await }).await
    }

    /// Whether there is a primary that can write. A disk is only tried once a write has found it full.
    pub async fn check_ready(&self) -> Result<(), Error> {
        let run = |sql| self.rows(Statement::new(sql, Vec::new()));
        let health = &self.target.health;
        if health.is_private_disk_full() {
            return Err(Error::disk_full());
        }
        let ready = async {
            if run("select from core.installed_rules where not pg_is_in_recovery()").await?.is_empty() {
                return Err(Error::Unavailable(anyhow!("it is a standby")));
            } else if health.ran_out_of_room.load(Ordering::Relaxed) {
                run(WRITE_PROBE).await?;
                health.ran_out_of_room.store(false, Ordering::Relaxed);
            }
            Ok(())
        };
        // A business code, such as that of a busy pool, would go out as HTTP 200.
        ready.await.map_err(|cause| if cause.is_disk_full() { cause } else { Error::Unavailable(cause.into()) })
    }

    /// Calls a SQL function that returns JSON, or nothing.
    pub async fn call<T: Returned>(&self, function: &str, args: impl Into<Args>) -> Result<T, Error> {
        let (db, mut statement) = (self.clone(), Statement::default());
        statement.sql = format!("select {}::text", statement.invoke(function, None, args.into()));
        let json = self.detached(async move { db.text(&statement, Instant::now() + DEFAULT_WAIT).await }).await?;
        decode(&json).map_err(Error::Internal)
    }

    /// Runs a request's statement, which returns one text. With a subject, it is a short command that may share its
    /// transaction. See [`shared_commit`].
    pub async fn request(&self, subject: Option<i64>, statement: Statement) -> Result<String, Error> {
        let db = self.clone();
        self.detached(async move { shared_commit::run(&db, subject, statement).await }).await
    }

    /// For a request that has queued too long: others are only to blame if the database is answering them.
    pub fn unless_silent(&self, refusal: Error) -> Error {
        if self.target.health.is_quiet() { self.unavailable(anyhow!("it is not answering")) } else { refusal }
    }

    /// Waits for statements whose callers have gone.
    pub async fn close(&self) {
        self.in_flight.close();
        self.in_flight.wait().await;
        self.pool.close();
    }

    pub fn report_metrics(&self) {
        let status = self.pool.status();
        metrics::gauge!("holdfast_db_connections", "state" => "idle").set(status.available as f64);
        metrics::gauge!("holdfast_db_connections", "state" => "busy").set((status.size - status.available) as f64);
        metrics::gauge!("holdfast_db_connection_waiters").set(status.waiting as f64);
    }

    /// Runs a statement that returns one text value. The deadline is for getting a connection.
    async fn text(&self, statement: &Statement, deadline: Instant) -> Result<String, Error> {
        self.text_on(self.connection(deadline).await?, statement).await
    }

    async fn text_on(&self, connection: Object, statement: &Statement) -> Result<String, Error> {
        let result = self.while_alive(self.sessions.run(&connection, statement)).await;
        statement::text(&self.give_back(result, connection).await?, 0)
    }

    async fn rows_on(&self, connection: Object, statement: &Statement) -> Result<Vec<Row>, Error> {
        let result = self.while_alive(statement.run(&connection)).await;
        self.give_back(result, connection).await
    }

    async fn while_alive<T>(&self, statement: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        health::while_alive(&self.target, self.sessions.longest_silence(), statement).await
    }

    async fn give_back<T>(&self, result: Result<T, Error>, connection: Object) -> Result<T, Error> {
        let is_sound = match result {
            Ok(_) => true,
            // A connection that is breaking can still look open, and would leave its next borrower in doubt too.
            Err(Error::OutcomeUnknown(_) | Error::Unavailable(_)) => false,
            // PostgreSQL reports an error before it frees the locks, which a retry must not meet.
            Err(_) => self.while_alive(async { Ok(connection.check_connection().await?) }).await.is_ok(),
        };
        if !is_sound {
            drop(Object::take(connection));
        }
        result
    }

    async fn connection(&self, deadline: Instant) -> Result<Object, Error> {
        if self.target.health.is_frozen() {
            return Err(self.unavailable(anyhow!("it has stopped answering")));
        }
        match timeout_at(deadline, self.pool.get()).await {
            Ok(Ok(connection)) => Ok(connection),
            Ok(Err(PoolError::Backend(cause))) if cause.code() == Some(&SqlState::DISK_FULL) => Err(Error::disk_full()),
            Ok(Err(cause)) => Err(self.unavailable(cause.into())),
            Err(_) => Err(self.no_connection_in_time()),
        }
    }

    fn no_connection_in_time(&self) -> Error {
        if self.pool.status().size == 0 {
            return self.unavailable(anyhow!("connecting timed out"));
        }
        self.unless_silent(Error::Busy(error::Busy::unqueued()))
    }

    /// A server with no room for its log stops, and so cannot say why.
    fn unavailable(&self, cause: anyhow::Error) -> Error {
        if self.target.health.is_private_disk_full() { Error::disk_full() } else { Error::Unavailable(cause) }
    }

    /// Runs to the end even if the caller is dropped, as when a client hangs up. The statement would go on in
    /// PostgreSQL anyway, and its connection must not return to the pool before it is idle.
    async fn detached<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        self.in_flight.spawn(tracing::Instrument::in_current_span(work)).await.map_err(Error::internal)?
    }
}
