//! The background work of one instance. One loop asks the database what is due, and wakes whatever does it.
//!
//! Any number of instances may run this: what each may take is decided by row locks, within single statements.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::courier::{Courier, Errand};
use super::recorder;
use crate::connect::Partners;
use crate::db::{Db, Error, Json, Target, args};

const POLL_EVERY: Duration = Duration::from_millis(250);
/// Finished work wakes the loop early, since it often makes more. This keeps a busy queue from spinning it.
const POLL_AT_MOST_EVERY: Duration = Duration::from_millis(10);
const ANNOUNCE_EVERY: Duration = Duration::from_secs(15);
/// Apart from the requests' pool, and from each other: hooks and jobs wait for locks, and the queue never does.
const QUEUE_CONNECTIONS: usize = 3;
const CHORE_CONNECTIONS: usize = 3;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct DueWork {
    sends: Vec<String>,
    look_ups: Vec<String>,
    strays: bool,
    news: bool,
    clock_stepped: bool,
    jobs: Vec<String>,
}

/// A SQL function that is called until it returns false.
#[derive(Clone, Eq, Hash, PartialEq)]
struct Chore {
    function: &'static str,
    job: Option<String>,
}

pub struct Worker {
    partners: Arc<Partners>,
    queue: Db,
    chores: Db,
    stopping: CancellationToken,
    tasks: TaskTracker,
    something_ended: Arc<Notify>,
    chore_bells: HashMap<Chore, Arc<Notify>>,
}

/// Tells the database which partners this instance has.
pub async fn announce(db: &Db, partners: &Partners) -> Result<(), Error> {
    let adapters: HashMap<_, _> = partners.iter().map(|partner| (&partner.name, &partner.kind)).collect();
    db.call("outbox.announce_partners", args! { adapters: Json(&adapters) }).await
}

impl Worker {
    pub async fn new(target: &Target, partners: Arc<Partners>, stopping: CancellationToken) -> anyhow::Result<Self> {
        let (queue, chores) = (Db::new(target, QUEUE_CONNECTIONS)?, Db::new(target, CHORE_CONNECTIONS)?);
        announce(&queue, &partners).await?;
        let (tasks, something_ended, chore_bells) = (TaskTracker::new(), Arc::default(), HashMap::new());
        Ok(Self { partners, queue, chores, stopping, tasks, something_ended, chore_bells })
    }

    /// Returns once it has been told to stop, and the calls in flight are recorded.
    pub async fn run(mut self) {
        let couriers = self.start_couriers();
        let mut announced_at = Instant::now();
        let mut is_failing = false;
        while !self.stopping.is_cancelled() {
            let polled = self.poll(&couriers, &mut announced_at).await;
            match &polled {
                Err(cause) if !is_failing => tracing::warn!("background work is waiting: {cause}"),
                Ok(()) if is_failing => tracing::info!("background work has resumed"),
                _ => {}
            }
            is_failing = polled.is_err();
            tokio::select! {
                () = sleep(POLL_EVERY) => {}
                () = self.something_ended.notified() => sleep(POLL_AT_MOST_EVERY).await,
                () = self.stopping.cancelled() => {}
            }
        }
        self.tasks.close();
        self.tasks.wait().await;
    }

    fn start_couriers(&self) -> HashMap<(Errand, String), Arc<Notify>> {
        let (results, recording) = recorder::start(self.queue.clone(), self.something_ended.clone());
        self.tasks.spawn(recording);
        let mut bells = HashMap::new();
        for partner in self.partners.iter() {
            for errand in [Errand::Send, Errand::LookUp] {
                let bell = Arc::new(Notify::new());
                let courier =
                    Courier { errand, partner: partner.clone(), db: self.queue.clone(), results: results.clone() };
                self.tasks.spawn(courier.run(bell.clone(), self.stopping.clone()));
                bells.insert((errand, partner.name.clone()), bell);
            }
        }
        bells
    }

    async fn poll(
        &mut self,
        couriers: &HashMap<(Errand, String), Arc<Notify>>,
        announced_at: &mut Instant,
    ) -> Result<(), Error> {
        if announced_at.elapsed() >= ANNOUNCE_EVERY {
            announce(&self.queue, &self.partners).await?;
            *announced_at = Instant::now();
        }
        let due: DueWork = self.queue.call("outbox.due_work", args! {}).await?;

        let sends = due.sends.into_iter().map(|partner| (Errand::Send, partner));
        let look_ups = due.look_ups.into_iter().map(|partner| (Errand::LookUp, partner));
        sends.chain(look_ups).filter_map(|courier| couriers.get(&courier)).for_each(|bell| bell.notify_one());

        for (is_due, function) in [
            (due.strays, "outbox.sweep_strays"),
            (due.news, "outbox.deliver_news"),
            (due.clock_stepped, "ops.mend_after_clock_step"),
        ] {
            if is_due {
                self.ring(Chore { function, job: None });
            }
        }
        for job in due.jobs {
            self.ring(Chore { function: "outbox.run_job", job: Some(job) });
        }
        Ok(())
    }

    fn ring(&mut self, chore: Chore) {
        let bell = self.chore_bells.entry(chore).or_insert_with_key(|chore| {
            let bell = Arc::new(Notify::new());
            let (db, stopping, ended) = (self.chores.clone(), self.stopping.clone(), self.something_ended.clone());
            self.tasks.spawn(chore.clone().run(db, bell.clone(), stopping, ended));
            bell
        });
        bell.notify_one();
    }
}

impl Chore {
    async fn run(self, db: Db, bell: Arc<Notify>, stopping: CancellationToken, ended: Arc<Notify>) {
        while stopping.run_until_cancelled(bell.notified()).await.is_some() {
            while !stopping.is_cancelled() {
                let args = self.job.as_deref().map_or(args! {}, |job| args! { name: job });
                match db.call(self.function, args).await {
                    Ok(true) => ended.notify_one(),
                    Ok(false) => break,
                    Err(cause) => {
                        tracing::warn!(job = self.job, "{} failed: {cause}", self.function);
                        stopping.run_until_cancelled(sleep(Duration::from_secs(1))).await;
                        break;
                    }
                }
            }
        }
    }
}
