//! The anomaly ledger.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::http::{Api, Call, Id, Instant, Money, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.list("/v3/admin/ops/anomalies", "outbox.list_anomalies", list);
    api.route(Method::GET, "/v3/admin/ops/anomalies/{id}", "outbox.read_anomaly", read);
    api.route(Method::POST, "/v3/admin/ops/anomalies/{id}/settle", "outbox.settle_anomaly", settle);
    api.route(Method::POST, "/v3/admin/ops/anomalies/{id}/assign", "outbox.assign_anomaly", assign);
}

#[derive(Deserialize, ToSchema)]
struct ListAnomaliesIn {
    /// `OPEN` (the default), `RESOLVED` or `ALL`.
    status: Option<Text>,
    r#type: Option<Text>,
    severity: Option<Text>,
    tier: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AnomalyOut {
    anomaly_id: Id,
    r#type: String,
    title: String,
    advice: String,
    /// `CRITICAL` (money or data), `WARNING` (silent or repeated) or `HYGIENE`.
    severity: String,
    /// `REPLAY` or `ALERT` while it is still looked up; `MANUAL` when it waits for a person.
    tier: String,
    status: String,
    subject_kind: String,
    subject_id: Id,
    subject_name: Option<String>,
    event_id: Option<Id>,
    event_kind: Option<String>,
    event_title: Option<String>,
    version: String,
    #[schema(value_type = Object)]
    evidence: Value,
    /// The money at stake.
    amount: Option<Money>,
    occurrences: i32,
    opened_at: Instant,
    age_seconds: i64,
    owner_id: Option<Id>,
    owner_name: Option<String>,
    /// What it may be settled with.
    outcomes: Vec<String>,
    resolution: Option<String>,
    resolution_reason: Option<String>,
    resolved_by: Option<String>,
    resolved_at: Option<Instant>,
    /// Not in lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    attempts: Option<Vec<EventAttemptOut>>,
    /// Who may own it. Not in lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<Vec<AnomalyOwnerOut>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AnomalyOwnerOut {
    user_id: Id,
    display_name: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct EventAttemptOut {
    at: Instant,
    /// `SEND`, `LATE_REPLY`, `LOOK_UP`, `CALLBACK` or `PERSON`.
    step: String,
    result: String,
    note: Option<String>,
}

async fn list(call: Call, (): (), input: ListAnomaliesIn) -> Reply<Page<AnomalyOut>> {
    call.arg(input.status).arg(input.r#type).arg(input.severity).arg(input.tier).run().await
}

async fn read(call: Call, id: Id, _: NoInput) -> Reply<AnomalyOut> {
    call.arg(id).run().await
}

#[derive(Deserialize, ToSchema)]
struct SettleAnomalyIn {
    outcome: Text,
    reason: Text,
    /// The partner's own number for it, such as a hotel's confirmation number.
    reference: Option<Text>,
}

async fn settle(call: Call, id: Id, input: SettleAnomalyIn) -> Reply<()> {
    call.arg(id).arg(input.outcome).arg(input.reason).arg(input.reference).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AssignAnomalyIn {
    owner_id: Option<Id>,
}

async fn assign(call: Call, id: Id, input: AssignAnomalyIn) -> Reply<()> {
    call.arg(id).arg(input.owner_id).run().await
}
