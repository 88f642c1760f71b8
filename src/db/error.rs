//! The one translator of database errors.

use std::fmt;

use serde::Deserialize;
use tokio_postgres::error::{DbError, Severity, SqlState};

/// The SQLSTATE of `core.fail`.
const REFUSAL: &str = "HF000";
const DISK_FULL: &str = "DISK_FULL";

#[derive(Debug)]
pub enum Error {
    /// Refused in SQL.
    Refused(Box<Message>),
    /// Refused here, with a catalogue entry and the values for its template.
    Named(&'static str, Vec<String>),
    /// A lock was not to be had. Nothing was written.
    Busy(Busy),
    /// The statement was never sent, or was rolled back for a passing reason.
    Unavailable(anyhow::Error),
    /// It may have committed: the connection broke with the statement under way, or its reply cannot be read.
    OutcomeUnknown(anyhow::Error),
    Internal(anyhow::Error),
}

#[derive(Clone, Debug)]
pub struct Message {
    pub code: i32,
    pub zh: String,
    pub en: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Busy {
    pub(super) wait_ms: u64,
    pub(super) queue: Option<String>,
    pub(super) deadlock: bool,
}

impl Busy {
    pub(super) fn unqueued() -> Self {
        Self { wait_ms: super::DEFAULT_WAIT.as_millis() as u64, queue: None, deadlock: false }
    }

    fn into_error(self) -> Error {
        if self.deadlock {
            metrics::counter!("holdfast_deadlocks_total").increment(1);
            tracing::error!("a deadlock, which is a bug: some command breaks the lock order");
        }
        Error::Busy(self)
    }
}

impl Error {
    pub fn named<const N: usize>(name: &'static str, values: [&dyn fmt::Display; N]) -> Self {
        Self::Named(name, values.iter().map(ToString::to_string).collect())
    }

    pub fn internal(cause: impl Into<anyhow::Error>) -> Self {
        Self::Internal(cause.into())
    }

    pub(super) fn disk_full() -> Self {
        Self::named(DISK_FULL, [])
    }

    pub(super) fn is_disk_full(&self) -> bool {
        matches!(self, Self::Named(DISK_FULL, _))
    }

    fn from_refusal(error: &DbError) -> Option<Self> {
        if error.constraint() == Some("BUSY") {
            return serde_json::from_str(error.column()?).ok().map(Busy::into_error);
        }
        let (code, zh) = error.message().split_once(' ')?;
        let message = Message { code: code.parse().ok()?, zh: zh.to_owned(), en: error.detail()?.to_owned() };
        Some(Self::Refused(Box::new(message)))
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(reported) = error.as_db_error() else { return Self::OutcomeUnknown(error.into()) };
        let state = reported.code();
        if state.code() == REFUSAL
            && let Some(refusal) = Self::from_refusal(reported)
        {
            return refusal;
        }
        let deadlock = *state == SqlState::T_R_DEADLOCK_DETECTED;
        if deadlock || *state == SqlState::LOCK_NOT_AVAILABLE {
            return Busy { deadlock, ..Busy::unqueued() }.into_error();
        }

        let cause = for_the_log(reported);
        // A backend that is ended while it commits reports FATAL too, and a pooler reports class 08.
        if reported.parsed_severity() != Some(Severity::Error) || state.code().starts_with("08") {
            Self::OutcomeUnknown(cause)
        } else if *state == SqlState::DISK_FULL {
            Self::disk_full()
        } else if *state == SqlState::OUT_OF_MEMORY && reported.hint().is_some_and(|hint| hint.contains("max_locks_")) {
            // The lock table is full. In one queue, the commands that filled it take turns and so fit.
            tracing::warn!("PostgreSQL's lock table is full; if that is frequent, raise max_locks_per_transaction");
            Self::Busy(Busy { queue: Some("the lock table".into()), ..Busy::unqueued() })
        } else if *state == SqlState::QUERY_CANCELED && !reported.message().contains("user request") {
            tracing::warn!("a statement ran out of time: {cause}");
            Self::named("TOOK_TOO_LONG", [])
        } else if state.code().starts_with("53")
            || [SqlState::QUERY_CANCELED, SqlState::READ_ONLY_SQL_TRANSACTION].contains(state)
        {
            Self::Unavailable(cause)
        } else {
            Self::Internal(cause)
        }
    }
}

/// Leaves out DETAIL, and the message of a data exception: both quote the user's data.
fn for_the_log(error: &DbError) -> anyhow::Error {
    let state = error.code().code();
    let message = if state.starts_with("22") { "data exception" } else { error.message() };
    let callers: Vec<&str> =
        error.where_().unwrap_or_default().lines().filter(|line| line.starts_with("PL/pgSQL function")).collect();
    anyhow::anyhow!("{state} {message} {callers:?}")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(message) => write!(f, "{} {}", message.code, message.en),
            Self::Named(name, values) => write!(f, "{name} {values:?}"),
            Self::Busy(_) => write!(f, "timed out waiting for a lock"),
            Self::Unavailable(cause) => write!(f, "the database is unavailable: {cause:#}"),
            Self::OutcomeUnknown(cause) => write!(f, "the outcome is unknown: {cause:#}"),
            Self::Internal(cause) => write!(f, "{cause:#}"),
        }
    }
}

impl std::error::Error for Error {}
