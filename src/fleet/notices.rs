//! Whether a driver was told, and retrying without telling them twice.

use std::sync::Arc;

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::choices::{DeliveryStatus, HoldStatus, RetryStatus};
use crate::connect::Partners;
use crate::db::{Args, Error, Fields, Json, decode};
use crate::http::{Api, Call, Id, Instant, Reply, Text};
use crate::outbox;
use crate::outbox::choices::EventStatus;

pub fn routes(api: &mut Api, partners: &Arc<Partners>) {
    let path = |rest: &str| format!("/admin/fleet/assignments/hold-notification{rest}");
    api.get::<NoticeStatusIn, NoticeOut>(&path("/status"), "fleet.notice_status");
    let partners = partners.clone();
    let retry = move |call, input| retry(call, partners, input);
    api.post_to(&path("/retry"), "fleet.retry_notice", retry).passing::<RetryNoticeIn>().passing::<LookedUp>();
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct NoticeStatusIn {
    #[serde(rename = "assignmentGroupId")]
    group_id: Id,
    #[serde(rename = "notificationGeneration")]
    generation: Id,
    /// Asks for what was recorded for this retry.
    attempt_id: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NoticeOut {
    pub assignment_group_id: Id,
    pub notification_generation: Id,
    pub assignment_status: Option<HoldStatus>,
    pub delivery_status: DeliveryStatus,
    pub message_log_id: Option<Id>,
    pub outbox_event_id: Option<Id>,
    pub outbox_status: Option<EventStatus>,
    pub retry_count: Option<i32>,
    /// When the partner accepted the notice. This is no delivery receipt.
    pub sent_at: Option<Instant>,
    pub dispatch_attempted_at: Option<Instant>,
    pub last_error: Option<String>,
    pub can_retry: bool,
    pub last_replay_attempt_id: Option<String>,
    pub last_replay_reason: Option<String>,
    pub last_replayed_by: Option<Id>,
    pub last_replayed_at: Option<Instant>,
    pub attempt_status: Option<RetryStatus>,
    pub attempt_result_note: Option<String>,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct RetryNoticeIn {
    #[serde(rename = "assignmentGroupId")]
    group_id: Id,
    #[serde(rename = "notificationGeneration")]
    generation: Id,
    /// Made by the caller, once per click. Sent again, it gives the same result and sends nothing.
    attempt_id: Text,
    reason: Text,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct LookUp {
    event_id: i64,
    lease: String,
}

#[derive(Fields!)]
struct LookedUp {
    lease: String,
    finding: Json<Value>,
}

/// Detached, so that a caller who hangs up during the look-up does not leave the notice leased.
async fn retry(call: Call, partners: Arc<Partners>, input: RetryNoticeIn) -> Reply<NoticeOut> {
    let retrying = async move { look_up_and_retry(call, &partners, input.into()).await };
    tokio::spawn(tracing::Instrument::in_current_span(retrying)).await.map_err(Error::internal)?
}

async fn look_up_and_retry(call: Call, partners: &Partners, retry: Args) -> Reply<NoticeOut> {
    let db = &call.app.db;
    let look_up = call.actor.call(db, "fleet.begin_look_up", retry.clone()).await?;
    let Some(LookUp { event_id, lease }) = decode(&look_up).map_err(Error::Internal)? else {
        return call.run(retry).await;
    };
    let finding = Json(outbox::look_up(db, partners, event_id).await?);
    call.run(retry.and(LookedUp { lease, finding })).await
}
