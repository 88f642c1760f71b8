//! Watching a sale: the live board, and what screening has found.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::campaigns::CampaignOut;
use super::orders::SaleReasonIn;
use super::{admin, below_campaign};
use crate::http::{Api, Call, Date, Id, Instant, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::GET, &below_campaign("/board"), "sale.read_board", board);
    api.list(&below_campaign("/screened"), "sale.list_screened", list_screened);
    api.list(&admin("/blocked-fingerprints"), "sale.list_blocked_fingerprints", list_blocked);
    let blocked = admin("/blocked-fingerprints/{fingerprint}");
    api.route(Method::PUT, &blocked, "sale.block_fingerprint", block);
    api.route(Method::DELETE, &blocked, "sale.unblock_fingerprint", unblock);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BoardSecondOut {
    at: Instant,
    requests: i64,
    placed: i64,
    sold_out: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BoardStockOut {
    hotel_id: Id,
    hotel_name: String,
    suspended: bool,
    date: Date,
    rooms_left: i64,
    sold: i64,
    locked: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct BoardPmsCallOut {
    kind: String,
    title: String,
    tries: i64,
    refused: i64,
    /// Timed out, broke, or never left.
    failed: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct BoardMessagesOut {
    sent: i64,
    failed: i64,
    unknown: i64,
    queued: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct BoardWordOut {
    word: String,
    /// Of complaints that have it.
    count: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SaleBoardOut {
    campaign: CampaignOut,
    server_time: Instant,
    /// Quotes and orders on all instances, over the last 10 s.
    requests_per_second: f64,
    /// The last minute.
    seconds: Vec<BoardSecondOut>,
    /// Eligibility and pricing, per request, over the last minute.
    pricing_microseconds: Option<i64>,
    stock: Vec<BoardStockOut>,
    /// For the latest 2,000 orders, as are `messages`, and for the last hour's questions about rooms.
    pms_calls: Vec<BoardPmsCallOut>,
    messages: BoardMessagesOut,
    /// The age of the oldest figure from a PMS; null with no PMS.
    sync_lag_seconds: Option<i64>,
    unpaid: i64,
    paid_unconfirmed: i64,
    oldest_paid_at: Option<Instant>,
    need_person: i64,
    waiting: i64,
    /// In the latest 500 complaints.
    complaint_words: Vec<BoardWordOut>,
}

async fn board(call: Call, campaign: Id, _: NoInput) -> Reply<SaleBoardOut> {
    call.arg(campaign).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ScreenedOut {
    member_id: Id,
    phone: String,
    trusted: bool,
    /// Null if the order was refused.
    order_no: Option<String>,
    score: i32,
    fingerprint: Option<String>,
    blocked: bool,
    at: Instant,
    /// The member's.
    version: String,
    /// For blocking the fingerprint.
    fingerprint_version: String,
}

async fn list_screened(call: Call, campaign: Id, _: NoInput) -> Reply<Page<ScreenedOut>> {
    call.arg(campaign).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BlockedFingerprintOut {
    fingerprint: String,
    reason: String,
    blocked_at: Instant,
    version: String,
}

async fn list_blocked(call: Call, (): (), _: NoInput) -> Reply<Page<BlockedFingerprintOut>> {
    call.run().await
}

async fn block(call: Call, fingerprint: Text, input: SaleReasonIn) -> Reply<()> {
    call.arg(fingerprint).arg(input.reason).run().await
}

async fn unblock(call: Call, fingerprint: Text, _: NoInput) -> Reply<()> {
    call.arg(fingerprint).run().await
}
