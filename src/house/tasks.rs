//! "Tell the hotel" tasks.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::with_reason;
use crate::http::{Api, Call, Date, Id, Instant, Money, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.list("/v3/admin/order/tasks", "house.list_tasks", list);
    api.route(Method::POST, "/v3/admin/order/tasks/{taskId}/close", "house.close_task", close);
    api.route(Method::POST, "/v3/admin/order/tasks/{taskId}/reopen", "house.reopen_task", with_reason);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListTasksIn {
    /// `mine` or `all` (the default).
    scope: Option<Text>,
    /// `OPEN` or `CLOSED`.
    status: Option<Text>,
    hotel_id: Option<Id>,
    /// Any requirement of the order.
    requirement_id: Option<Id>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TaskOut {
    task_id: Id,
    version: String,
    status: String,
    order_id: Id,
    order_no: String,
    requirement_id: Id,
    hotel_id: Id,
    hotel_name: String,
    settle_type: String,
    owner_id: Option<Id>,
    owner_name: Option<String>,
    opened_at: Instant,
    /// Ready to paste into a chat.
    text: String,
    /// What the hotel would bill if it were never told. Null if some of those rooms have no price.
    amount_at_risk: Option<Money>,
    lines: Vec<TaskLineOut>,
    closed_at: Option<Instant>,
    closed_by_name: Option<String>,
    acknowledged_by: Option<String>,
    penalty: Option<Money>,
    note: Option<String>,
}

/// A row as the hotel knew it.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TaskLineOut {
    stay_date: Date,
    room_type_name: String,
    room_count: i32,
    /// How many of these rooms are wanted now, those that the order has confirmed again included.
    kept_count: i32,
    was_confirmed: bool,
    settlement_price: Option<Money>,
    confirmation_no: Option<String>,
}

async fn list(call: Call, (): (), input: ListTasksIn) -> Reply<Page<TaskOut>> {
    call.arg(input.scope).arg(input.status).arg(input.hotel_id).arg(input.requirement_id).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CloseTaskIn {
    /// Who at the hotel was told.
    acknowledged_by: Text,
    /// Goes on the hotel's statement. 0 if absent.
    penalty: Option<Money>,
    note: Option<Text>,
}

async fn close(call: Call, task: Id, input: CloseTaskIn) -> Reply<()> {
    call.arg(task).arg(input.acknowledged_by).arg(input.penalty).arg(input.note).run().await
}
