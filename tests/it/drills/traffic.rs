//! A steady stream of desk work, which remembers what was acknowledged.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::support::desk::{TWIN, with};
use crate::support::{Answer, Caller, PASSWORD, Sql, eventually};

const CLERKS_AN_INSTANCE: usize = 3;

#[derive(Default)]
struct Tally {
    acknowledged: Mutex<Vec<String>>,
    codes: Mutex<BTreeMap<i64, usize>>,
    stopping: AtomicBool,
}

pub struct Traffic {
    tally: Arc<Tally>,
    clerks: Vec<JoinHandle<()>>,
}

impl Traffic {
    pub async fn start(sql: &Sql, bases: &[&str]) -> Self {
        sql.set("house.lock_wait", "30s").await;
        let admin = Caller::anonymous(bases[0]).signed_in("admin", PASSWORD).await;
        let date: String = sql.value("select (core.today() + 30)::text").await;
        admin.put(&TWIN.calendar_path(), json!({"from": date, "to": date, "total": 1_000_000})).await.ok();

        let tally = Arc::new(Tally::default());
        let clerks = bases.repeat(CLERKS_AN_INSTANCE).into_iter().map(|base| {
            let (tally, clerk, date) = (tally.clone(), admin.at(base), date.clone());
            tokio::spawn(async move {
                while !tally.stopping.load(Ordering::Relaxed) {
                    if tally.work_an_order(&clerk, &date).await.is_none() {
                        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                    }
                }
            })
        });
        Self { clerks: clerks.collect(), tally }
    }

    pub async fn wait_for_more(&self, commands: usize) {
        let count = || self.tally.acknowledged.lock().unwrap().len();
        let wanted = count() + commands;
        eventually("the desk gets work done", || async { count() >= wanted }).await;
    }

    /// Checks that `sql`'s database has everything that was acknowledged. Returns the codes that were met.
    pub async fn finish(self, sql: &Sql) -> Vec<i64> {
        self.tally.stopping.store(true, Ordering::Relaxed);
        join_all(self.clerks).await.into_iter().for_each(Result::unwrap);
        let acknowledged = self.tally.acknowledged.lock().unwrap().join(",");
        let lost = format!("select unnest('{{{acknowledged}}}'::text[]) except select request_id from core.audit");
        assert_eq!(sql.rows(&lost).await, [Value::Null; 0]);
        sql.assert_invariants().await;
        self.tally.codes.lock().unwrap().keys().copied().collect()
    }
}

impl Tally {
    async fn work_an_order(&self, clerk: &Caller, date: &str) -> Option<Value> {
        let order = json!({"startDate": date, "nights": [{"city": "丽江", "roomCount": 1}]});
        let order = with(order, json!({"orderNo": new_name()}));
        let entered = self.post(clerk, "/v3/admin/order/orders", order).await?;
        let requirement = format!("/v3/admin/order/hotel-requirements/{}", entered["requirementId"].as_str()?);
        self.post(clerk, &format!("{requirement}/claim"), Value::Null).await?;
        self.post(clerk, &format!("{requirement}/assignments"), json!({"items": [TWIN.on(1, 1)]})).await?;
        self.post(clerk, &format!("{requirement}/assignments/days/1/confirm"), Value::Null).await
    }

    async fn post(&self, clerk: &Caller, path: &str, body: Value) -> Option<Value> {
        let id = new_name();
        let named = clerk.with_header("x-request-id", &id).with_header("idempotency-key", &id);
        let Answer { code, data, .. } = named.post(path, body).await;
        *self.codes.lock().unwrap().entry(code).or_default() += 1;
        (code == 200).then(|| self.acknowledged.lock().unwrap().push(id)).map(|()| data)
    }
}

fn new_name() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("traffic-{}", COUNT.fetch_add(1, Ordering::Relaxed))
}
