//! Commands that have fallen out of their batch, and run or wait alone.
//!
//! While one holds its subject's lock, a shared try on that subject would fail and make more of them, for as long as
//! the load lasts. So newcomers let them finish first, unless they are stuck.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

/// With none finishing for this long, they wait for a lock that is held elsewhere.
const STUCK_AFTER: Duration = Duration::from_millis(50);

/// How many there are, by subject.
#[derive(Default)]
pub struct Stragglers(Mutex<HashMap<i64, watch::Sender<usize>>>);

/// Counts until it is dropped.
pub struct Straggler<'a> {
    all: &'a Stragglers,
    subject: i64,
}

impl Stragglers {
    pub fn add(&self, subject: i64) -> Straggler<'_> {
        self.counts().entry(subject).or_default().send_modify(|count| *count += 1);
        Straggler { all: self, subject }
    }

    /// Returns false if they are stuck.
    pub async fn let_finish(&self, subject: i64, deadline: Instant) -> bool {
        let Some(mut count) = self.counts().get(&subject).map(watch::Sender::subscribe) else { return true };
        let mut fewest = *count.borrow();
        while fewest > 0 {
            match timeout(STUCK_AFTER, count.wait_for(|count| *count < fewest)).await {
                Ok(Ok(count)) if Instant::now() < deadline => fewest = *count,
                _ => return false,
            }
        }
        true
    }

    fn counts(&self) -> MutexGuard<'_, HashMap<i64, watch::Sender<usize>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Straggler<'_> {
    fn drop(&mut self) {
        let mut counts = self.all.counts();
        counts[&self.subject].send_modify(|count| *count -= 1);
        if *counts[&self.subject].borrow() == 0 {
            counts.remove(&self.subject);
        }
    }
}
