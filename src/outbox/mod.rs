//! The outbox, the anomaly ledger and the patrol. Their rules are in `sql/outbox`; this runs them and calls partners.

pub mod anomalies;
pub mod backups;
mod callbacks;
pub mod choices;
mod courier;
pub mod kinds;
mod recorder;
pub mod worker;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::connect::{Event, Finding, Partners};
use crate::db::{Db, args};
use crate::http::{Api, Reply};

pub fn routes(api: &mut Api, partners: &Arc<Partners>) {
    anomalies::routes(api);
    kinds::routes(api);
    backups::routes(api);
    callbacks::routes(api, partners);
    api.gauges("outbox.gauges");
}

/// Asks the partner about an event that is in doubt, and writes nothing. The result is for `outbox.record_lookup`,
/// and is null if there was nothing to ask.
pub async fn look_up(db: &Db, partners: &Partners, event_id: i64) -> Reply<Value> {
    let described: Value = db.call("outbox.describe_if_in_doubt", args! { event_id: event_id }).await?;
    let Ok(event) = Event::deserialize(&described) else { return Ok(Value::Null) };
    let finding = match partners.get(described["partner"].as_str().unwrap_or_default()) {
        Some(partner) => partner.look_up(&event, db).await,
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
