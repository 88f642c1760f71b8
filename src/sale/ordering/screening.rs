//! What screening has found, and the fingerprints that are blocked.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Id, Instant, NoInput};
use crate::sale::orders::SaleReasonIn;
use crate::sale::{admin, below_campaign};

pub fn routes(api: &mut Api) {
    let blocked = admin("/blocked-fingerprints/{fingerprint}");
    api.list::<NoInput, ScreenedOut>(&below_campaign("/screened"), "sale.list_screened");
    api.list::<NoInput, BlockedFingerprintOut>(&admin("/blocked-fingerprints"), "sale.list_blocked_fingerprints");
    api.put::<SaleReasonIn, ()>(&blocked, "sale.block_fingerprint");
    api.delete::<()>(&blocked, "sale.unblock_fingerprint");
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScreenedOut {
    pub member_id: Id,
    pub phone: String,
    pub trusted: bool,
    /// Null if the order was refused.
    pub order_no: Option<String>,
    pub score: i32,
    pub fingerprint: Option<String>,
    pub blocked: bool,
    pub at: Instant,
    /// The member's.
    pub version: String,
    /// For blocking the fingerprint.
    pub fingerprint_version: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BlockedFingerprintOut {
    pub fingerprint: String,
    pub reason: String,
    pub blocked_at: Instant,
    pub version: String,
}
