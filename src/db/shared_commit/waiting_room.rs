//! Waiting for locks without draining the pool.
//!
//! A waiter holds a connection. So a request that was answered "busy" joins a queue here, for the key that the answer
//! names, and only the first two of each queue wait in PostgreSQL.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use crate::db::error::Busy;
use crate::db::{Db, Error, Statement};

const FIRST_POLL: Duration = Duration::from_millis(25);
const SLOWEST_POLL: Duration = Duration::from_millis(400);

/// One to hold the lock, and one already at its door: so a hand-over costs no round trip.
const TURNS_A_QUEUE: usize = 2;

type Queue = Semaphore;

pub struct WaitingRoom {
    queues: Mutex<HashMap<String, Weak<Queue>>>,
    /// How many connections may be waiting in PostgreSQL at once.
    seats: Semaphore,
}

impl WaitingRoom {
    pub fn new(seats: usize) -> Self {
        Self { queues: Mutex::default(), seats: Semaphore::new(seats) }
    }

    fn queue(&self, key: &str) -> Arc<Queue> {
        let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(queue) = queues.get(key).and_then(Weak::upgrade) {
            return queue;
        }
        // Sweeping only when the map would grow keeps the cost per request constant.
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
        }
        let queue = new_queue();
        queues.insert(key.to_owned(), Arc::downgrade(&queue));
        queue
    }
}

fn new_queue() -> Arc<Queue> {
    Arc::new(Semaphore::new(TURNS_A_QUEUE))
}

pub async fn wait_and_retry(db: &Db, mut statement: Statement, busy: Busy, started: Instant) -> Result<String, Error> {
    metrics::counter!("holdfast_lock_waits_total").increment(1);

    let deadline = started + Duration::from_millis(busy.wait_ms);
    let queue = busy.queue.as_deref().map_or_else(new_queue, |key| db.traffic.waiting_room.queue(key));
    let Ok(_turn) = timeout_at(deadline, queue.acquire()).await else { return Err(Error::Busy(busy)) };

    // With every seat taken by locks that are stuck, a briefly held one must still be won: so keep trying.
    let mut pause = FIRST_POLL;
    while Instant::now() < deadline {
        if let Ok(_seat) =
            timeout_at(deadline.min(Instant::now() + pause), db.traffic.waiting_room.seats.acquire()).await
        {
            return attempt(db, &mut statement, deadline, Some(started)).await;
        }
        match attempt(db, &mut statement, deadline, None).await {
            Err(Error::Busy(_)) => pause = SLOWEST_POLL.min(pause * 2),
            settled => return settled,
        }
    }
    Err(Error::Busy(busy))
}

async fn attempt(
    db: &Db,
    statement: &mut Statement,
    deadline: Instant,
    waiting_since: Option<Instant>,
) -> Result<String, Error> {
    let connection = db.connection(deadline).await?;
    statement.set_waited(waiting_since.map(|since| since.elapsed()));
    db.text_on(connection, statement).await
}
