//! Whether a driver was told, and retrying without telling them twice.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Error;
use crate::http::{Api, Call, Id, Instant, Reply, Text};
use crate::outbox;

pub fn routes(api: &mut Api) {
    api.route(Method::GET, "/admin/fleet/assignments/hold-notification/status", "fleet.notice_status", status);
    api.route(Method::POST, "/admin/fleet/assignments/hold-notification/retry", "fleet.retry_notice", retry);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NoticeStatusIn {
    assignment_group_id: Id,
    notification_generation: Id,
    /// Asks for what was recorded for this retry.
    attempt_id: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NoticeOut {
    assignment_group_id: Id,
    notification_generation: Id,
    assignment_status: Option<String>,
    /// `NOT_FOUND`, `SENT`, `INVALIDATED`, `AMBIGUOUS`, `FAILED` or `PENDING`.
    delivery_status: String,
    message_log_id: Option<Id>,
    outbox_event_id: Option<Id>,
    outbox_status: Option<String>,
    retry_count: Option<i32>,
    /// When the partner accepted the notice. This is no delivery receipt.
    sent_at: Option<Instant>,
    dispatch_attempted_at: Option<Instant>,
    last_error: Option<String>,
    can_retry: bool,
    last_replay_attempt_id: Option<String>,
    last_replay_reason: Option<String>,
    last_replayed_by: Option<Id>,
    last_replayed_at: Option<Instant>,
    /// `ACCEPTED`, `SUCCEEDED`, `AMBIGUOUS` or `REJECTED`.
    attempt_status: Option<String>,
    attempt_result_note: Option<String>,
}

async fn status(call: Call, (): (), input: NoticeStatusIn) -> Reply<NoticeOut> {
    call.arg(input.assignment_group_id).arg(input.notification_generation).arg(input.attempt_id).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RetryNoticeIn {
    assignment_group_id: Id,
    notification_generation: Id,
    /// Made by the caller, once per click. Sent again, it gives the same result and sends nothing.
    attempt_id: Text,
    reason: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LookUp {
    event_id: i64,
    lease: String,
}

/// Detached, so that a caller who hangs up during the look-up does not leave the notice leased.
async fn retry(call: Call, (): (), input: RetryNoticeIn) -> Reply<NoticeOut> {
    tokio::spawn(tracing::Instrument::in_current_span(look_up_and_retry(call, input))).await.map_err(Error::internal)?
}

async fn look_up_and_retry(call: Call, input: RetryNoticeIn) -> Reply<NoticeOut> {
    let with_input = |call: Call| {
        let RetryNoticeIn { assignment_group_id, notification_generation, attempt_id, reason } = &input;
        call.arg(*assignment_group_id).arg(*notification_generation).arg(attempt_id.clone()).arg(reason.clone())
    };
    let look_up: Option<LookUp> = with_input(call.also("fleet.begin_look_up")).run().await?;
    let Some(LookUp { event_id, lease }) = look_up else { return with_input(call).run().await };
    let finding = outbox::look_up(&call.app, event_id).await?;
    with_input(call).arg(lease).json(&finding).run().await
}
