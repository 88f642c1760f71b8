//! One partner's sends, or its look-ups. Each courier has its own slots, so a slow one holds up no other.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::addressed;
use super::recorder::Unrecorded;
use crate::connect::{Event, Finding, Outcome, Partner};
use crate::db::{Db, Error, args};

/// What a lease allows beyond the call itself: half to start it, and half to record it.
const LEASE_MARGIN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Errand {
    Send,
    LookUp,
}

#[derive(Clone)]
pub struct Courier {
    pub errand: Errand,
    pub partner: Arc<Partner>,
    pub db: Db,
    pub results: mpsc::UnboundedSender<Unrecorded>,
}

#[derive(Deserialize, Serialize)]
struct Claim {
    events: Vec<Value>,
    more: bool,
}

impl Courier {
    pub async fn run(self, bell: Arc<Notify>, stopping: CancellationToken) {
        let calls_at_once = self.partner.adapter.limits().calls_at_once;
        let slots = Arc::new(Semaphore::new(match self.errand {
            Errand::Send => calls_at_once,
            Errand::LookUp => calls_at_once.div_ceil(4),
        }));
        while stopping.run_until_cancelled(bell.notified()).await.is_some() {
            while let Some(Ok(slot)) = stopping.run_until_cancelled(slots.clone().acquire_owned()).await {
                match self.claim(slot, &slots).await {
                    Ok(true) => {}
                    Ok(false) => break,
                    Err(cause) => {
                        tracing::warn!(partner = self.partner.name, "cannot lease events: {cause}");
                        break;
                    }
                }
            }
        }
    }

    /// Leases only as many as can leave at once: an event that waited here could be withdrawn meanwhile.
    /// Returns whether more may be due.
    async fn claim(&self, mut free: OwnedSemaphorePermit, slots: &Arc<Semaphore>) -> Result<bool, Error> {
        if let Ok(others) = slots.clone().try_acquire_many_owned(slots.available_permits() as u32) {
            free.merge(others);
        }
        let function = match self.errand {
            Errand::Send => "outbox.claim_sends",
            Errand::LookUp => "outbox.claim_lookups",
        };
        let lease_ms = (self.partner.adapter.limits().time + LEASE_MARGIN).as_millis() as i32;
        let args = args! { partner: self.partner.name.as_str(), most: free.num_permits() as i32, lease_ms: lease_ms };
        let asked_at = Instant::now();
        let claim: Claim = self.db.call(function, args).await?;

        for described in claim.events {
            let (courier, slot) = (self.clone(), free.split(1));
            tokio::spawn(async move {
                let result = match courier.errand {
                    Errand::Send => courier.send(&described, asked_at).await,
                    Errand::LookUp => courier.look_up(&described).await,
                };
                courier.results.send(Unrecorded { result: addressed(result, &described), _slot: slot }).ok();
            });
        }
        Ok(claim.more)
    }

    async fn send(&self, described: &Value, leased_at: Instant) -> Value {
        let started = Instant::now();
        let outcome = match Event::deserialize(described) {
            Ok(_) if started - leased_at > LEASE_MARGIN / 2 => Outcome::not_sent("the worker was held up too long"),
            Ok(event) => self.partner.send(&event, &self.db).await,
            Err(cause) => Outcome::not_sent(cause.to_string()),
        };
        let result = outcome.to_json();
        let label = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let call = [("partner", self.partner.name.clone()), ("action", label(&described["action"]))];
        metrics::histogram!("holdfast_partner_call_seconds", &call).record(started.elapsed());
        let [partner, action] = call;
        metrics::counter!("holdfast_partner_calls_total", &[partner, action, ("outcome", label(&result["outcome"]))])
            .increment(1);
        if !matches!(outcome, Outcome::Accepted(_)) {
            let (partner, event, outcome) = (&self.partner.name, described["id"].as_i64(), result["outcome"].as_str());
            tracing::info!(partner, event, outcome, "a call was not accepted");
        }
        result
    }

    async fn look_up(&self, described: &Value) -> Value {
        let finding = match Event::deserialize(described) {
            Ok(event) => self.partner.look_up(&event, &self.db).await,
            Err(cause) => Finding::Unknown(cause.to_string()),
        };
        let result = finding.to_json();
        let (partner, found) = (self.partner.name.clone(), result["found"].as_str().unwrap_or_default().to_owned());
        metrics::counter!("holdfast_partner_lookups_total", "partner" => partner, "found" => found).increment(1);
        result
    }
}
