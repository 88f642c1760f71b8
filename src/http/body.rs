//! Reading a body. A large one waits for a turn first, so memory is bounded however many are sent at once.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout, timeout_at};

use super::Reply;
use crate::db::Error;

/// A body up to this size needs no turn.
const SMALL_BYTES: usize = 64 << 10;
const SMALL_TIME_LIMIT: Duration = Duration::from_secs(10);
const LARGE_TIME_LIMIT: Duration = Duration::from_secs(60);
const DISCARD_TIME_LIMIT: Duration = Duration::from_secs(2);
const MOST_WAITING: usize = 32;
const QUEUE_TIME_LIMIT: Duration = Duration::from_secs(60);

/// What a route takes.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub most_bytes: usize,
    pub turns: &'static Turns,
}

static SHARED_TURNS: Turns = Turns::new(4);

impl Allowance {
    pub const STAFF: Self = Self { most_bytes: 2 << 20, turns: &SHARED_TURNS };
    /// For buyers and for callers with no token, of whom there may be thousands at once.
    pub const PUBLIC: Self = Self { most_bytes: 32 << 10, turns: &SHARED_TURNS };
}

pub struct Turns {
    turns: Semaphore,
    queue: Semaphore,
}

/// Keep it for as long as the body, or what was made of it, is in memory.
pub type Turn = Option<SemaphorePermit<'static>>;

impl Turns {
    pub const fn new(count: usize) -> Self {
        Self { turns: Semaphore::const_new(count), queue: Semaphore::const_new(MOST_WAITING) }
    }

    async fn wait(&'static self) -> Option<SemaphorePermit<'static>> {
        let _place = self.queue.try_acquire().ok()?;
        timeout(QUEUE_TIME_LIMIT, self.turns.acquire()).await.ok()?.ok()
    }
}

/// `None` if the body is too large.
pub async fn read(mut body: Body, allowance: Allowance) -> Reply<Option<(Bytes, Turn)>> {
    let (mut bytes, mut turn, mut deadline) = (Vec::new(), None, Instant::now() + SMALL_TIME_LIMIT);
    loop {
        // A declared length counts at once. A body in chunks shows its size as it comes.
        let known_size = bytes.len().saturating_add(body.size_hint().lower().try_into().unwrap_or(usize::MAX));
        if known_size > allowance.most_bytes {
            discard(body);
            return Ok(None);
        } else if known_size > SMALL_BYTES && turn.is_none() {
            turn = allowance.turns.wait().await;
            if turn.is_none() {
                discard(body);
                return Err(Error::named("TOO_MANY_LARGE_REQUESTS", []));
            }
            deadline = Instant::now() + LARGE_TIME_LIMIT;
            bytes.reserve_exact(known_size - bytes.len());
        }
        match timeout_at(deadline, body.frame()).await {
            Ok(Some(Ok(frame))) => bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data)),
            Ok(None) => return Ok(Some((bytes.into(), turn))),
            Ok(Some(Err(_))) | Err(_) => return Err(Error::named("BODY_INCOMPLETE", [])),
        }
    }
}

/// Closing on unread data resets the connection, and the client would never see its refusal.
pub fn discard(mut body: Body) {
    tokio::spawn(timeout(DISCARD_TIME_LIMIT, async move { while let Some(Ok(_)) = body.frame().await {} }));
}
