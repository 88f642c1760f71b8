//! The record of backups.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Instant, NoInput, Reply};

pub fn routes(api: &mut Api) {
    api.route(Method::GET, "/v3/admin/ops/backups", "outbox.list_backups", list);
}

#[derive(Deserialize, Serialize, ToSchema)]
struct BackupsOut {
    /// The last that succeeded.
    last: Option<BackupOut>,
    /// None has succeeded in 26 hours.
    overdue: bool,
    recent: Vec<BackupOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BackupOut {
    kind: BackupKind,
    finished_at: Instant,
    /// Where it was written, on the machine that made it.
    file: Option<String>,
    bytes: Option<i64>,
    error: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
enum BackupKind {
    Daily,
    Manual,
}

async fn list(call: Call, (): (), _: NoInput) -> Reply<BackupsOut> {
    call.run().await
}
