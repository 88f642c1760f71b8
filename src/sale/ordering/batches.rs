//! Gathering concurrent quotes and orders into one SQL call each.
//!
//! Each function, campaign and room type has a queue, with one call in flight. What arrives meanwhile goes in the
//! next, in order of arrival. There is no timer, so a lone request leaves at once. Nothing is decided here.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use tokio_postgres::Row;

use super::Request;
use crate::db::{Db, Error, Statement};
use crate::http::{App, Reply};

/// Small enough that one batch's replies go out while the database works on the next.
const MOST_IN_BATCH: usize = 128;
/// Past either limit a buyer is told to try again, at once, so that a rush cannot grow a queue.
const MOST_WAITING: usize = 4096;
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// For all queues together, so that the rest of the pool is left to the desk.
const MOST_CONNECTIONS: usize = 4;

static QUEUES: LazyLock<Mutex<HashMap<BatchKey, VecDeque<Waiting>>>> = LazyLock::new(Mutex::default);
static PLACES: Semaphore = Semaphore::const_new(MOST_WAITING);
static CONNECTIONS: Semaphore = Semaphore::const_new(MOST_CONNECTIONS);

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct BatchKey {
    pub function: &'static str,
    pub campaign_id: i64,
    pub room_type_id: i64,
}

struct Waiting {
    request: Request,
    since: Instant,
    answer: oneshot::Sender<Reply<String>>,
    _place: SemaphorePermit<'static>,
}

/// The request's own reply, as JSON, once its batch has committed.
pub async fn submit(app: &Arc<App>, key: BatchKey, request: Request) -> Reply<String> {
    let _place = PLACES.try_acquire().map_err(|_| crowded())?;
    let (answer, answered) = oneshot::channel();
    let waiting = Waiting { request, since: Instant::now(), answer, _place };
    let start_draining = || {
        tokio::spawn(drain(app.clone(), key));
        VecDeque::new()
    };
    queues().entry(key).or_insert_with(start_draining).push_back(waiting);
    answered.await.map_err(|cause| Error::OutcomeUnknown(cause.into()))?
}

fn queues() -> MutexGuard<'static, HashMap<BatchKey, VecDeque<Waiting>>> {
    QUEUES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn crowded() -> Error {
    Error::named("SALE_CROWDED", [])
}

async fn drain(app: Arc<App>, key: BatchKey) {
    let mut batch = Vec::new();
    loop {
        let _connection = CONNECTIONS.acquire().await;
        if !fill(&app.db, key, &mut batch) {
            return;
        }
        batch = run(&app, key, batch).await;
    }
}

/// Adds arrivals behind the requests that are to be tried again. If there are none of either, closes the queue.
fn fill(db: &Db, key: BatchKey, batch: &mut Vec<Waiting>) -> bool {
    let mut queues = queues();
    let queue = queues.entry(key).or_default();
    // Those tried again do not count, so that however many are stuck, the others still move.
    let full = batch.len() + MOST_IN_BATCH;
    while batch.len() < full
        && let Some(waiting) = queue.pop_front()
    {
        if waiting.since.elapsed() > LONGEST_WAIT {
            waiting.answer.send(Err(db.unless_silent(crowded()))).ok();
        } else if !waiting.answer.is_closed() {
            batch.push(waiting);
        }
    }
    if batch.is_empty() {
        queues.remove(&key);
    }
    !batch.is_empty()
}

/// Answers a batch, and returns the requests that are to be tried again.
async fn run(app: &App, key: BatchKey, mut batch: Vec<Waiting>) -> Vec<Waiting> {
    metrics::histogram!("holdfast_sale_batch_size", "function" => key.function).record(batch.len() as f64);
    match call(&app.db, key, &mut batch).await {
        // A bug that one request sets off must not fail its neighbours.
        Err(Error::Internal(_)) if batch.len() > 1 => {
            let mut again = Vec::new();
            for waiting in batch {
                let mut alone = vec![waiting];
                let result = call(&app.db, key, &mut alone).await;
                again.extend(answer_all(app, alone, result));
            }
            again
        }
        result => answer_all(app, batch, result),
    }
}

async fn call(db: &Db, key: BatchKey, batch: &mut [Waiting]) -> Reply<Vec<Row>> {
    let requests = (1..).zip(batch.iter_mut()).map(|(n, waiting)| {
        waiting.request.n = n;
        &waiting.request
    });
    let sql = format!(
        "select refusal, reply
         from {}($1, $2, array(select r from json_populate_recordset(null::sale.request, $3::json) r)) order by n",
        key.function
    );
    let requests = serde_json::to_string(&requests.collect::<Vec<_>>()).map_err(Error::internal)?;
    let rows = db.rows(Statement::new(sql, vec![key.campaign_id.into(), key.room_type_id.into(), requests.into()]));
    Some(rows.await?)
        .filter(|rows| rows.len() == batch.len())
        .ok_or_else(|| Error::internal(anyhow!("rows are missing")))
}

fn answer_all(app: &App, batch: Vec<Waiting>, result: Reply<Vec<Row>>) -> Vec<Waiting> {
    let (mut again, mut answers) = (Vec::new(), Vec::new());
    for (at, waiting) in batch.into_iter().enumerate() {
        let answer = match &result {
            Ok(rows) => outcome(app, &rows[at], waiting.since),
            Err(error) => Some(Err(copy(error))),
        };
        match answer {
            Some(answer) => answers.push((waiting.answer, answer)),
            None => again.push(waiting),
        }
    }
    // From another task, or the queue's next call would queue behind every request that this wakes.
    tokio::spawn(async { answers.into_iter().for_each(|(waiting, answer)| drop(waiting.send(answer))) });
    again
}

/// `None` for a BUSY whose time, given in milliseconds beside it, is not up yet.
fn outcome(app: &App, row: &Row, since: Instant) -> Option<Reply<String>> {
    let read = || Ok::<_, tokio_postgres::Error>((row.try_get::<_, Option<Vec<String>>>(0)?, row.try_get(1)?));
    match read() {
        Ok((None, Some(reply))) => Some(Ok(reply)),
        Ok((Some(refusal), _)) => match refusal.as_slice() {
            [name, wait_ms] if name == "BUSY" && since.elapsed().as_millis() < wait_ms.parse().unwrap_or(0) => None,
            [name, values @ ..] => Some(Err(Error::Refused(Box::new(app.catalogue.fill(name, values))))),
            [] => Some(Err(Error::internal(anyhow!("a refusal with no name")))),
        },
        Ok((None, None)) => Some(Err(Error::internal(anyhow!("neither a refusal nor a reply")))),
        Err(cause) => Some(Err(Error::internal(cause))),
    }
}

/// What befell a whole batch, for each of its requests.
fn copy(error: &Error) -> Error {
    match error {
        Error::Refused(message) => Error::Refused(message.clone()),
        Error::Named(name, values) => Error::Named(name, values.clone()),
        Error::Busy(_) => Error::named("BUSY", []),
        Error::Unavailable(cause) => Error::Unavailable(anyhow!("{cause:#}")),
        Error::OutcomeUnknown(cause) => Error::OutcomeUnknown(anyhow!("{cause:#}")),
        other => Error::internal(anyhow!("{other}")),
    }
}
