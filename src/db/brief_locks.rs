//! Changing the schema under live traffic.
//!
//! Every command queues behind a change that waits for a table or a view. So the change waits only briefly, less than
//! it takes to detect a deadlock, and is tried again.

use std::time::Duration;

use refinery::{AsyncMigrate, Migration};
use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Error};

/// For the start of a change's transaction. A session's settings would not survive PgBouncer.
pub const LIMITS: &str = "set local lock_timeout = '500ms'; set local statement_timeout = 0";
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(500);

pub async fn keep_trying<T>(mut change: impl AsyncFnMut() -> anyhow::Result<T>) -> anyhow::Result<T> {
    for _ in 1..TRIES {
        match change().await {
            Err(error) if lost_to_traffic(&error) => tracing::info!("a view or table is in use; retrying"),
            settled => return settled,
        }
        tokio::time::sleep(PAUSE).await;
    }
    change().await
}

fn lost_to_traffic(error: &anyhow::Error) -> bool {
    let state = error.chain().find_map(|cause| cause.downcast_ref::<Error>()?.code());
    state.is_some_and(|state| [SqlState::LOCK_NOT_AVAILABLE, SqlState::T_R_DEADLOCK_DETECTED].contains(state))
}

/// A connection for refinery, which starts each migration with [`LIMITS`].
pub struct Limited<'a>(pub &'a mut Client);

impl AsyncTransaction for Limited<'_> {
    type Error = Error;

    async fn execute<'a, T: Iterator<Item = &'a str> + Send + 'a>(&'a mut self, queries: T) -> Result<usize, Error> {
        AsyncTransaction::execute(self.0, std::iter::once(LIMITS).chain(queries)).await
    }
}

impl AsyncQuery<Vec<Migration>> for Limited<'_> {
    async fn query<'a>(&'a mut self, query: &'a str) -> Result<Vec<Migration>, Error> {
        AsyncQuery::query(self.0, query).await
    }
}

impl AsyncMigrate for Limited<'_> {}
