//! Whether the database is alive, and has room. One for a target, shared by all of its pools.
//!
//! A frozen server looks like a long statement: its kernel still acknowledges packets, and `statement_timeout` is
//! frozen with it. So a statement is given up only when the server has answered nobody, not even a new connection.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::anyhow;
use tokio::time::{Instant, sleep, timeout};

use super::private::folders;
use super::{Error, Target};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// While the worker runs, its polls are answered more often than this, and nothing needs asking.
const QUIET_AFTER: Duration = Duration::from_secs(2);
const ANSWER_TIME_LIMIT: Duration = Duration::from_secs(7);
/// One segment of PostgreSQL's log, without which it stops.
const LEAST_FREE_BYTES: u64 = 16 << 20;

pub struct Health {
    born: Instant,
    answered_at_ms: AtomicU64,
    is_asking: AtomicBool,
    is_frozen: AtomicBool,
    /// A write has failed for want of room, and no probe has succeeded since.
    pub ran_out_of_room: AtomicBool,
    /// A private server's folder. Its disk can be looked at even while the server is down.
    folder: Option<PathBuf>,
}

impl Health {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let (answered_at_ms, is_asking, is_frozen, ran_out_of_room) = Default::default();
        Self { born: Instant::now(), answered_at_ms, is_asking, is_frozen, ran_out_of_room, folder }
    }

    pub fn is_quiet(&self) -> bool {
        self.silence() >= QUIET_AFTER
    }

    pub fn is_frozen(&self) -> bool {
        self.is_frozen.load(Relaxed)
    }

    pub fn is_private_disk_full(&self) -> bool {
        self.folder.as_deref().and_then(folders::free_bytes).is_some_and(|free| free < LEAST_FREE_BYTES)
    }

    fn silence(&self) -> Duration {
        self.born.elapsed().saturating_sub(Duration::from_millis(self.answered_at_ms.load(Relaxed)))
    }

    fn note_answer(&self) {
        self.answered_at_ms.store(self.born.elapsed().as_millis() as u64, Relaxed);
        if self.is_frozen() && self.is_frozen.swap(false, Relaxed) {
            tracing::info!("the database answers again");
        }
    }
}

/// Waits for a statement for as long as the server is alive, and at most for `limit`.
pub async fn while_alive<T>(
    target: &Target,
    limit: Option<Duration>,
    statement: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    let (mut statement, started, health) = (pin!(statement), Instant::now(), &target.health);
    loop {
        if let Ok(result) = timeout(LOOK_EVERY, &mut statement).await {
            if !matches!(result, Err(Error::OutcomeUnknown(_) | Error::Unavailable(_))) {
                health.note_answer();
            }
            if result.as_ref().is_err_and(Error::is_disk_full) && !health.ran_out_of_room.swap(true, Relaxed) {
                tracing::error!("the database's disk is full");
            }
            return result;
        } else if health.is_frozen() || limit.is_some_and(|limit| started.elapsed() > limit) {
            return Err(Error::OutcomeUnknown(anyhow!("it has stopped answering")));
        } else if health.is_quiet() && !health.is_asking.swap(true, Relaxed) {
            tokio::spawn(ask_until_answered(target.clone()));
        }
    }
}

async fn ask_until_answered(target: Target) {
    let health = &target.health;
    while timeout(ANSWER_TIME_LIMIT, get_an_answer(&target)).await.is_err() && health.is_quiet() {
        if !health.is_frozen.swap(true, Relaxed) {
            tracing::error!("the database has stopped answering");
        }
    }
    health.note_answer();
    health.is_asking.store(false, Relaxed);
}

/// A refusal, such as of one connection too many, is an answer too. A pooler greets by itself, hence the statement.
async fn get_an_answer(target: &Target) {
    let ask = async || {
        let (client, connection) = target.config.connect(target.tls.clone()).await?;
        tokio::select! {
            biased;
            answered = client.batch_execute("select") => answered,
            ended = connection => ended,
        }
    };
    while ask().await.is_err_and(|error| error.as_db_error().is_none()) {
        sleep(LOOK_EVERY).await;
    }
}
