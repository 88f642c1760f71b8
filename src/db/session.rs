//! What may be kept in a PostgreSQL session: settings and prepared statements if the session is ours alone, and
//! nothing behind a pooler such as PgBouncer, where the next transaction may get another.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use deadpool_postgres::Object;
use tokio_postgres::types::Type;
use tokio_postgres::{Client, Row};

use super::{Error, Statement, Target};

/// A pooler opens its sessions itself and passes our name on with SET, so the name's source tells the two apart.
const IS_OURS: &str = "select source = 'client' and setting = $1 from pg_settings where name = 'application_name'";
const SETTINGS: &str = "set statement_timeout = '60s'; set default_transaction_isolation = 'read committed'";
/// Well past that timeout. A session that is still silent then is frozen, even if the others are not.
const LONGEST_SILENCE: Duration = Duration::from_secs(75);

pub struct Sessions {
    application_name: String,
    any_shared: AtomicBool,
}

impl Sessions {
    pub fn new(target: &Target) -> Self {
        let application_name = target.config.get_application_name().unwrap_or_default().into();
        Self { application_name, any_shared: AtomicBool::new(false) }
    }

    pub async fn set_up(&self, client: &Client) -> Result<(), tokio_postgres::Error> {
        if client.query_typed_one(IS_OURS, &[(&self.application_name, Type::TEXT)]).await?.get(0) {
            client.batch_execute(SETTINGS).await?;
        } else if !self.any_shared.swap(true, Ordering::SeqCst) {
            tracing::info!("behind a connection pooler: statements will not be prepared");
        }
        Ok(())
    }

    /// Behind a pooler the timeout is the role's, which we do not know.
    pub fn longest_silence(&self) -> Option<Duration> {
        (!self.any_shared.load(Ordering::SeqCst)).then_some(LONGEST_SILENCE)
    }

    /// Runs a statement that returns one text value.
    pub async fn run(&self, connection: &Object, statement: &Statement) -> Result<Vec<Row>, Error> {
        if self.any_shared.load(Ordering::SeqCst) {
            statement.run(connection).await
        } else {
            statement.run_prepared(connection).await
        }
    }
}
