//! The one way to PostgreSQL.
//!
//! Each statement is typed, and a transaction of its own: one round trip, and no transaction or lock left on a
//! connection for its next borrower.

mod error;
mod giving_way;
pub mod migrate;
pub mod private;
mod session;
mod sharing;
mod statement;
mod stragglers;
mod tls;
mod url;
mod waiting;

use std::sync::Arc;
use std::time::Duration;

use deadpool_postgres::{Hook, HookError, Manager, Object, Pool, Runtime};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};
use tokio_postgres::Row;
use tokio_util::task::TaskTracker;

pub use error::{Error, Message};
pub(crate) use statement::sql_arg;
pub use statement::{Arg, Statement};
pub use url::Target;

/// How long a request may wait before the database has told it what `house.lock_wait` is.
const DEFAULT_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Db {
    pool: Pool,
    sessions: Arc<session::Sessions>,
    waiting_room: Arc<waiting::WaitingRoom>,
    lanes: Arc<sharing::Lanes>,
    stragglers: Arc<stragglers::Stragglers>,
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
        let waiting_room = Arc::new(waiting::WaitingRoom::new(pool_size / 2));
        let lanes = Arc::new(sharing::Lanes::new(pool_size.div_ceil(4)));
        Ok(Self { pool, sessions, waiting_room, lanes, stragglers: Arc::default(), in_flight: TaskTracker::new() })
    }

    pub async fn rows(&self, statement: Statement) -> Result<Vec<Row>, Error> {
        let connection = self.connection(Instant::now() + DEFAULT_WAIT).await?;
        self.detached(async move { give_back(statement.run(&connection).await, connection).await }).await
    }

    /// Calls a SQL function that returns JSON, or nothing.
    pub async fn call<T: DeserializeOwned>(&self, function: &str, args: Vec<Arg>) -> Result<T, Error> {
        let (db, statement) = (self.clone(), Statement::call(function, args));
        statement::decode(
            &self.detached(async move { db.text(&statement, Instant::now() + DEFAULT_WAIT).await }).await?,
        )
    }

    /// Runs a request's statement, which takes its lock waits in turns: see [`waiting`].
    pub async fn request<T: DeserializeOwned>(&self, statement: Statement) -> Result<T, Error> {
        self.request_about(None, statement).await
    }

    /// With a subject, the statement is a short command that may share its transaction: see [`sharing`].
    pub async fn request_about<T: DeserializeOwned>(
        &self,
        subject: Option<i64>,
        statement: Statement,
    ) -> Result<T, Error> {
        let db = self.clone();
        statement::decode(&self.detached(async move { waiting::run(&db, subject, statement).await }).await?)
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
        statement::text(&give_back(self.sessions.run(&connection, statement).await, connection).await?, 0)
    }

    async fn connection(&self, deadline: Instant) -> Result<Object, Error> {
        match timeout_at(deadline, self.pool.get()).await {
            Ok(Ok(connection)) => Ok(connection),
            Ok(Err(cause)) => Err(Error::Unavailable(cause.into())),
            Err(_) if self.pool.status().size == 0 => Err(Error::Unavailable(anyhow::anyhow!("connecting timed out"))),
            Err(_) => Err(Error::Busy(error::Busy::unqueued())),
        }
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

async fn give_back<T>(result: Result<T, Error>, connection: Object) -> Result<T, Error> {
    match result {
        Ok(_) => {}
        // A connection that is breaking can still look open, and would leave its next borrower in doubt too.
        Err(Error::OutcomeUnknown(_) | Error::Unavailable(_)) => drop(Object::take(connection)),
        // PostgreSQL reports an error before it frees the locks, which a retry must not meet.
        Err(_) => drop(connection.check_connection().await),
    }
    result
}
