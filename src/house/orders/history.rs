//! Who changed what on an order, and when.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::house::below_requirement;
use crate::house::choices::{HotelReply, RowChange};
use crate::http::{Api, Date, Id, Instant, Money, NoInput};

pub fn routes(api: &mut Api) {
    api.list::<NoInput, HistoryEntryOut>(&below_requirement("/history"), "house.list_history");
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryEntryOut {
    pub at: Instant,
    pub op_type: String,
    pub actor_id: Id,
    pub actor_name: String,
    /// The order's requirement at the time.
    pub requirement_id: Id,
    /// The reason or the note that was given.
    pub note: Option<String>,
    /// A hotel's answer.
    pub reply: Option<HotelReply>,
    pub to_user_name: Option<String>,
    pub hotel_name: Option<String>,
    /// A penalty, or a price that a hotel asked.
    pub amount: Option<Money>,
    pub rows: Vec<HistoryRowOut>,
    /// The caller's role may not see prices, so every one is null.
    pub prices_hidden: bool,
}

/// A row with the terms that it had then.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HistoryRowOut {
    /// `BEFORE` (the terms that were overwritten), `PLACED`, `CONFIRMED`, `REMOVED`, `ASKED`, `ANSWERED`, or after a
    /// revise `KEPT` or `READ_ONLY`.
    pub change: RowChange,
    pub assignment_id: Id,
    pub stay_date: Date,
    pub hotel_name: String,
    pub room_type_name: String,
    pub room_count: i32,
    /// How many of them took our stock.
    pub allotment_count: i32,
    pub settlement_price: Option<Money>,
}
