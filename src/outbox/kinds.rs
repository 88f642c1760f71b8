//! The kinds of event: their queues, and the pause.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Fields;
use crate::http::{Api, NoInput, Text};

pub fn routes(api: &mut Api) {
    api.get::<NoInput, Vec<EventKindOut>>("/v3/admin/ops/event-kinds", "outbox.list_kinds");
    api.post::<PauseKindIn, ()>("/v3/admin/ops/event-kinds/{kind}/pause", "outbox.pause_kind");
    api.post::<NoInput, ()>("/v3/admin/ops/event-kinds/{kind}/resume", "outbox.resume_kind");
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventKindOut {
    pub kind: String,
    pub title: String,
    pub paused: bool,
    pub pause_reason: Option<String>,
    pub pending: i64,
    pub processing: i64,
    pub quarantined: i64,
    /// How often the unique key has stopped a second event.
    pub duplicates: i64,
    pub version: String,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct PauseKindIn {
    reason: Text,
}
