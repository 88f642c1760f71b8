//! Who changed what on an order, and when.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{below_requirement, by_id};
use crate::http::{Api, Date, Id, Instant, Money, Page};

pub fn routes(api: &mut Api) {
    api.list(&below_requirement("/history"), "house.list_history", by_id::<Page<HistoryEntryOut>>);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HistoryEntryOut {
    at: Instant,
    op_type: String,
    actor_id: Id,
    actor_name: String,
    /// The order's requirement at the time.
    requirement_id: Id,
    /// The reason or the note that was given.
    note: Option<String>,
    /// A hotel's answer.
    reply: Option<String>,
    to_user_name: Option<String>,
    hotel_name: Option<String>,
    /// A penalty, or a price that a hotel asked.
    amount: Option<Money>,
    rows: Vec<HistoryRowOut>,
    /// The caller's role may not see prices, so every one is null.
    prices_hidden: bool,
}

/// A row with the terms that it had then.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HistoryRowOut {
    /// `BEFORE` (the terms that were overwritten), `PLACED`, `CONFIRMED`, `REMOVED`, `ASKED`, `ANSWERED`, or after a
    /// revise `KEPT` or `READ_ONLY`.
    change: String,
    assignment_id: Id,
    stay_date: Date,
    hotel_name: String,
    room_type_name: String,
    room_count: i32,
    settlement_price: Option<Money>,
}
