//! The record of backups.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::BackupKind;
use crate::http::{Api, Instant, NoInput};

pub fn routes(api: &mut Api) {
    api.get::<NoInput, BackupsOut>("/v3/admin/ops/backups", "outbox.list_backups");
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct BackupsOut {
    /// The last that succeeded.
    pub last: Option<BackupOut>,
    /// None has succeeded in 26 hours.
    pub overdue: bool,
    pub recent: Vec<BackupOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackupOut {
    pub kind: BackupKind,
    pub finished_at: Instant,
    /// Where it was written, on the machine that made it.
    pub file: Option<String>,
    pub bytes: Option<i64>,
    pub error: Option<String>,
}
