//! Writes results to the database, as many to a commit as have arrived. It keeps them through an outage: a result
//! that is dropped turns a known outcome into an unknown one.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Notify, OwnedSemaphorePermit, mpsc};

use crate::db::{Db, Error, Json, args};

const MOST_PER_COMMIT: usize = 256;
const WAIT_FOR_ROW: Duration = Duration::from_millis(20);
const WAIT_FOR_DATABASE: Duration = Duration::from_millis(500);

pub struct Unrecorded {
    pub result: Value,
    /// Held until it is recorded, which bounds the channel, and stops the calls while the database is away.
    pub _slot: Option<OwnedSemaphorePermit>,
}

/// The future ends when every sender is gone and every result is recorded.
pub fn start(db: Db, recorded: Arc<Notify>) -> (mpsc::UnboundedSender<Unrecorded>, impl Future<Output = ()>) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let recording = async move {
        let mut batch = Vec::new();
        while !batch.is_empty() || receiver.recv_many(&mut batch, MOST_PER_COMMIT).await > 0 {
            let wait = record(&db, &mut batch).await;
            recorded.notify_one();
            if !batch.is_empty() {
                tokio::time::sleep(wait).await;
                batch.extend(std::iter::from_fn(|| receiver.try_recv().ok()).take(MOST_PER_COMMIT));
            }
        }
    };
    (sender, recording)
}

/// Leaves in the batch what is to be tried again, and returns how soon.
async fn record(db: &Db, batch: &mut Vec<Unrecorded>) -> Duration {
    let left = match write(db, batch).await {
        Ok(left) => left,
        Err(Error::Internal(_) | Error::Refused(_)) => write_singly(db, batch).await,
        Err(_) => return WAIT_FOR_DATABASE,
    };
    let mut places = 0..;
    batch.retain(|_| places.next().is_some_and(|place| left.contains(&place)));
    WAIT_FOR_ROW
}

/// So that a result which the database will not take costs no other. Its lease runs out, and it is looked up.
async fn write_singly(db: &Db, batch: &[Unrecorded]) -> Vec<usize> {
    let mut left = Vec::new();
    for (place, one) in batch.chunks(1).enumerate() {
        match write(db, one).await {
            Ok(unwritten) if unwritten.is_empty() => {}
            Err(cause @ (Error::Internal(_) | Error::Refused(_))) => {
                tracing::error!(event = one[0].result["eventId"].as_i64(), "cannot record a result: {cause}");
            }
            _ => left.push(place),
        }
    }
    left
}

async fn write(db: &Db, batch: &[Unrecorded]) -> Result<Vec<usize>, Error> {
    let results: Vec<&Value> = batch.iter().map(|unrecorded| &unrecorded.result).collect();
    db.call("outbox.record_results", args! { results: Json(&results) }).await
}
