//! The hotels that could take a requirement's nights.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Fields;
use crate::house::below_requirement;
use crate::http::{Api, Date, Id, Instant, Money};
use crate::stock::choices::{Preference, SettleType};

pub fn routes(api: &mut Api) {
    api.get::<ListCandidatesIn, Vec<CandidateNightOut>>(&below_requirement("/candidates"), "house.list_candidates");
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct ListCandidatesIn {
    /// All nights if absent.
    day_number: Option<i32>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CandidateNightOut {
    pub day_number: i32,
    pub stay_date: Date,
    pub city: String,
    pub room_count: i32,
    /// The grade that is wanted.
    pub grade: Option<i32>,
    /// That grade first. They are the neighbours' where the town has none.
    pub candidates: Vec<CandidateOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CandidateOut {
    pub hotel_id: Id,
    pub hotel_name: String,
    pub city: String,
    pub grade: Option<i32>,
    pub preference: Preference,
    pub free_sale: bool,
    pub settle_type: SettleType,
    pub room_type_id: Id,
    pub room_type_name: String,
    pub room_category: String,
    pub proto_price: Option<Money>,
    /// For an order of a group, the group price where there is one.
    pub settlement_price: Option<Money>,
    /// How many rooms of the allotment can still be held.
    pub bookable: i32,
    /// False where the night has no rooms of ours at all, so that any must be asked for.
    pub has_allotment: bool,
    pub stop_sell: bool,
    /// The last day on which they can be.
    pub release_date: Option<Date>,
    /// The hotel's latest confirmed night, up to tonight.
    pub last_used_on: Option<Date>,
    /// When it last answered `FULL`.
    pub last_refused_at: Option<Instant>,
}
