//! Sharing one transaction, and so one commit, among short commands that arrive together.
//!
//! A command's subject chooses its lane. A lane has one call in flight, and what arrives meanwhile goes in the next.
//! There is no timer, so a lone command leaves at once. Only first tries are shared: they give way instead of waiting,
//! so taking several commands' locks in any order is safe. If one fails, all are rolled back and each runs alone.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::anyhow;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};

use super::{Db, Error, Statement, statement};

/// Each command may open a subtransaction, and PostgreSQL slows down past 64 of them.
const MOST_SHARING: usize = 16;
/// A call that takes longer no longer holds up its lane.
const PATIENCE: Duration = Duration::from_millis(250);

/// `None` while the lane is idle.
type Lane = Option<VecDeque<Waiting>>;

pub struct Lanes(Vec<Mutex<Lane>>);

struct Waiting {
    statement: Statement,
    deadline: Instant,
    answer: oneshot::Sender<Option<Result<String, Error>>>,
}

impl Lanes {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(|_| Mutex::default()).collect())
    }

    fn of(&self, subject: i64) -> MutexGuard<'_, Lane> {
        self.0[subject as usize % self.0.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// If nothing waits, the lane goes idle.
    fn next_batch(&self, subject: i64) -> Option<Vec<Waiting>> {
        let mut lane = self.of(subject);
        lane.take_if(|queue| queue.is_empty());
        lane.as_mut().map(|queue| queue.drain(..queue.len().min(MOST_SHARING)).collect())
    }
}

/// `None` if the statement has certainly written nothing, and is to be tried alone.
pub async fn first_try(
    db: &Db,
    subject: i64,
    statement: Statement,
    deadline: Instant,
) -> Option<Result<String, Error>> {
    if !db.stragglers.let_finish(subject, deadline).await {
        return None;
    }
    let (answer, answered) = oneshot::channel();
    let start_lane = || {
        db.in_flight.spawn(drain(db.clone(), subject));
        VecDeque::new()
    };
    db.lanes.of(subject).get_or_insert_with(start_lane).push_back(Waiting { statement, deadline, answer });
    answered.await.unwrap_or_else(|cause| Some(Err(Error::OutcomeUnknown(cause.into()))))
}

async fn drain(db: Db, subject: i64) {
    while let Some(batch) = db.lanes.next_batch(subject) {
        timeout(PATIENCE, db.in_flight.spawn(run(db.clone(), batch))).await.ok();
    }
}

async fn run(db: Db, mut batch: Vec<Waiting>) {
    let now = Instant::now();
    for late in batch.extract_if(.., |waiting| waiting.deadline <= now) {
        late.answer.send(Some(Err(db.no_connection_in_time()))).ok();
    }
    let Some(deadline) = batch.iter().map(|waiting| waiting.deadline).min() else { return };
    metrics::histogram!("holdfast_desk_batch_size").record(batch.len() as f64);

    if let [alone] = &batch[..] {
        let result = db.text(&alone.statement, deadline).await;
        batch.remove(0).answer.send(Some(result)).ok();
        return;
    }
    let together = Statement::together(batch.iter().map(|waiting| &waiting.statement));
    let result = async { db.rows_on(db.connection(deadline).await?, &together).await }.await;
    for (column, waiting) in batch.into_iter().enumerate() {
        let answer = match &result {
            Ok(rows) => Some(statement::text(rows, column)),
            Err(Error::OutcomeUnknown(cause)) => Some(Err(Error::OutcomeUnknown(anyhow!("{cause:#}")))),
            Err(_) => None,
        };
        waiting.answer.send(answer).ok();
    }
}
