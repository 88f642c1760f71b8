//! The live board.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::CampaignOut;
use crate::http::{Date, Id, Instant};

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BoardSecondOut {
    pub at: Instant,
    pub requests: i64,
    pub placed: i64,
    pub sold_out: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BoardStockOut {
    pub hotel_id: Id,
    pub hotel_name: String,
    pub suspended: bool,
    pub date: Date,
    pub rooms_left: i64,
    pub sold: i64,
    pub locked: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct BoardPmsCallOut {
    pub kind: String,
    pub title: String,
    pub tries: i64,
    pub refused: i64,
    /// Timed out, broke, or never left.
    pub failed: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct BoardMessagesOut {
    pub sent: i64,
    pub failed: i64,
    pub unknown: i64,
    pub queued: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct BoardWordOut {
    pub word: String,
    /// Of complaints that have it.
    pub count: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaleBoardOut {
    pub campaign: CampaignOut,
    pub server_time: Instant,
    /// Quotes and orders on all instances, over the last 10 s.
    pub requests_per_second: f64,
    /// The last minute.
    pub seconds: Vec<BoardSecondOut>,
    /// Eligibility and pricing, per request, over the last minute.
    pub pricing_microseconds: Option<i64>,
    pub stock: Vec<BoardStockOut>,
    /// For the latest 2,000 orders, as are `messages`, and for the last hour's questions about rooms.
    pub pms_calls: Vec<BoardPmsCallOut>,
    pub messages: BoardMessagesOut,
    /// The age of the oldest figure from a PMS; null with no PMS.
    pub sync_lag_seconds: Option<i64>,
    pub unpaid: i64,
    pub paid_unconfirmed: i64,
    pub oldest_paid_at: Option<Instant>,
    pub need_person: i64,
    pub waiting: i64,
    /// In the latest 500 complaints.
    pub complaint_words: Vec<BoardWordOut>,
}
