//! A vendor's rate limit, kept by all instances together: each request books its moment in the database.

use std::time::Duration;

use aws_lc_rs::digest;

use super::transport::NoAnswer;
use crate::db::{Db, args};

/// So that a call which waits its turn still ends within its lease.
pub const LONGEST_WAIT: Duration = Duration::from_secs(40);
const LONGEST_HOLD: Duration = Duration::from_secs(30);

pub struct Pace {
    name: String,
    gap: Duration,
}

impl Pace {
    /// `account` is what the vendor counts requests by. Only its digest is stored.
    pub fn new(limit: &str, account: &str, gap: Duration) -> Self {
        let digest = digest::digest(&digest::SHA256, account.as_bytes());
        Self { name: format!("{limit} {}", hex::encode(&digest.as_ref()[..8])), gap }
    }

    pub async fn wait_for_turn(&self, db: &Db) -> Result<(), NoAnswer> {
        self.wait_leaving(self.gap, db).await
    }

    /// Waits for a turn, and leaves another gap than the usual before the next.
    pub async fn wait_leaving(&self, gap: Duration, db: &Db) -> Result<(), NoAnswer> {
        let booked = db.call("outbox.take_turn", args! { name: self.name.as_str(), gap_ms: milliseconds(gap) }).await;
        let wait = booked.map_err(|cause| NoAnswer::NeverLeft(format!("no turn could be booked: {cause}")))?;
        let wait = Duration::from_millis(wait);
        if wait > LONGEST_WAIT {
            return Err(NoAnswer::NeverLeft("the vendor's rate limit is taken up".into()));
        }
        tokio::time::sleep(wait).await;
        Ok(())
    }

    /// Keeps every instance quiet for a while. If that cannot be recorded, the vendor will only say so again.
    pub async fn hold(&self, db: &Db, wait: Duration) {
        let args = args! { name: self.name.as_str(), wait_ms: milliseconds(wait.min(LONGEST_HOLD)) };
        db.call::<()>("outbox.hold_turns", args).await.ok();
    }
}

fn milliseconds(duration: Duration) -> i32 {
    duration.as_micros().div_ceil(1000) as i32
}
