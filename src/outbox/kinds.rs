//! The kinds of event: their queues, and the pause.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::GET, "/v3/admin/ops/event-kinds", "outbox.list_kinds", list);
    api.route(Method::POST, "/v3/admin/ops/event-kinds/{kind}/pause", "outbox.pause_kind", pause);
    api.route(Method::POST, "/v3/admin/ops/event-kinds/{kind}/resume", "outbox.resume_kind", resume);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EventKindOut {
    kind: String,
    title: String,
    paused: bool,
    pause_reason: Option<String>,
    pending: i64,
    processing: i64,
    quarantined: i64,
    /// How often the unique key has stopped a second event.
    duplicates: i64,
    version: String,
}

async fn list(call: Call, (): (), _: NoInput) -> Reply<Vec<EventKindOut>> {
    call.run().await
}

#[derive(Deserialize, ToSchema)]
struct PauseKindIn {
    reason: Text,
}

async fn pause(call: Call, kind: Text, input: PauseKindIn) -> Reply<()> {
    call.arg(kind).arg(input.reason).run().await
}

async fn resume(call: Call, kind: Text, _: NoInput) -> Reply<()> {
    call.arg(kind).run().await
}
