//! The outbox, the anomaly ledger and the patrol. Their rules are in `sql/outbox`; this runs them and calls partners.

mod anomalies;
mod backups;
mod callbacks;
mod kinds;
mod lane;
mod recorder;
pub mod worker;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::connect::{Event, Finding};
use crate::db::Db;
use crate::http::{Api, App, Reply};

pub fn routes(api: &mut Api) {
    anomalies::routes(api);
    kinds::routes(api);
    backups::routes(api);
    callbacks::routes(api);
}

/// Asks the partner about an event that is in doubt, and writes nothing. The result is for `outbox.record_lookup`,
/// and is null if there was nothing to ask.
pub async fn look_up(app: &App, event_id: i64) -> Reply<Value> {
    let described: Value = app.db.call("outbox.describe_if_in_doubt", vec![event_id.into()]).await?;
    let Ok(event) = Event::deserialize(&described) else { return Ok(Value::Null) };
    let finding = match app.partners.get(described["partner"].as_str().unwrap_or_default()) {
        Some(partner) => partner.look_up(&event, &app.db).await,
        None => Finding::Unknown("it cannot be looked up: its partner is not configured".into()),
    };
    Ok(addressed(finding.to_json(), &described))
}

/// Adds to a result the event and the try that it belongs to.
fn addressed(mut result: Value, described: &Value) -> Value {
    result["eventId"] = json!(described["id"]);
    result["try"] = json!(described["try"]);
    result
}

/// Reads the queues' sizes, which are the same on every instance, for `/metrics`.
pub async fn report_metrics(db: &Db) -> Reply<()> {
    #[derive(Deserialize)]
    struct Gauge {
        name: String,
        labels: BTreeMap<String, String>,
        value: f64,
    }
    for gauge in db.call::<Vec<Gauge>>("outbox.gauges", Vec::new()).await? {
        metrics::gauge!(gauge.name, &Vec::from_iter(gauge.labels)).set(gauge.value);
    }
    Ok(())
}
