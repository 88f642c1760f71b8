//! Proposing hotels, and booking what was proposed.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::below_requirement;
use super::choices::Language;
use crate::db::{Fields, sql_value};
use crate::http::{Api, Date, Id, Money, Text};

pub fn routes(api: &mut Api) {
    api.get::<LanguageIn, ProposalOut>(&below_requirement("/proposal"), "house.read_proposal");
    api.post::<RequirementsIn, ProposalsOut>("/v3/admin/order/proposals", "house.list_proposals");
    api.post::<AcceptProposalsIn, AcceptProposalsOut>("/v3/admin/order/proposals/accept", "house.accept_proposals");
    api.post::<RequirementsIn, ClaimManyOut>("/v3/admin/order/claims", "house.claim_many");

    let of_group = "/v3/admin/order/groups/{groupId}/proposal";
    api.get::<LanguageIn, GroupProposalOut>(of_group, "house.read_group_proposal");
    api.post::<AcceptForGroupIn, AcceptForGroupOut>(&format!("{of_group}/accept"), "house.accept_for_group");
}

#[derive(Deserialize, ToSchema, Fields!)]
struct LanguageIn {
    /// Of the reasons. Chinese if absent.
    language: Option<Language>,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct RequirementsIn {
    requirement_ids: Vec<Id>,
    /// Of the words in the reply. Chinese if absent.
    language: Option<Language>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalOut {
    pub requirement_id: Id,
    pub order_no: String,
    pub claimer_id: Option<Id>,
    /// False where the order's state lets nothing be booked. It then has no stays.
    pub open: bool,
    pub version: String,
    /// Of every stay's choice, ready for a submit.
    pub items: Vec<ProposedItemOut>,
    /// Of the items. Null if a price is unknown.
    pub total_cost: Option<Money>,
    pub doubtful: bool,
    pub stays: Vec<ProposedStayOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalsOut {
    pub records: Vec<ProposalOut>,
    /// Null if a price is unknown.
    pub total_cost: Option<Money>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GroupProposalOut {
    pub group_id: Id,
    pub departure_code: String,
    pub claimer_id: Option<Id>,
    pub version: String,
    /// Of every stay's choice, ready for the group's `proposal/accept`.
    pub items: Vec<ProposedItemOut>,
    /// Of the items. Null if a price is unknown.
    pub total_cost: Option<Money>,
    pub doubtful: bool,
    pub stays: Vec<ProposedStayOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposedStayOut {
    pub city: String,
    pub first_night: Date,
    pub night_count: i32,
    /// It is part of a longer stay, which no hotel can take whole.
    pub split: bool,
    /// It has no hotel or no price, or is split, on request, in a neighbouring town or above the grade wanted.
    pub doubtful: bool,
    /// Null where no hotel suits.
    pub choice: Option<HotelOfferOut>,
    /// For the choice, or what stopped the stay.
    pub reason: String,
    /// Up to three.
    pub runners_up: Vec<HotelOfferOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HotelOfferOut {
    pub hotel_id: Id,
    pub hotel_name: String,
    pub city: String,
    pub grade: Option<i32>,
    /// Our allotment does not cover the stay.
    pub on_request: bool,
    /// Null if a price is unknown.
    pub cost: Option<Money>,
    pub reason: String,
    pub items: Vec<ProposedItemOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposedItemOut {
    pub requirement_id: Id,
    /// Of its own order, in a group too.
    pub day_number: i32,
    pub stay_date: Date,
    pub hotel_id: Id,
    pub room_type_id: Id,
    pub room_type_name: String,
    pub room_category: String,
    pub room_count: i32,
    pub deduct_inventory: bool,
    pub settlement_price: Option<Money>,
}

/// An item of a proposal's choice or of a runner-up, as it was shown.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AcceptedItemIn {
    /// Required for a group.
    requirement_id: Option<Id>,
    day_number: i32,
    hotel_id: Id,
    room_type_id: Id,
    room_category: Text,
    room_count: i32,
    deduct_inventory: bool,
    /// As in a submit.
    allotment_count: Option<i32>,
    /// It must still be the calendar's. Absent where that has none.
    settlement_price: Option<Money>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AcceptedProposalIn {
    requirement_id: Id,
    /// The proposal's.
    version: Option<Text>,
    items: Vec<AcceptedItemIn>,
}

sql_value!(Vec<AcceptedItemIn> => JSONB);
sql_value!(Vec<AcceptedProposalIn> => JSONB);

#[derive(Deserialize, ToSchema, Fields!)]
struct AcceptProposalsIn {
    proposals: Vec<AcceptedProposalIn>,
    /// Of the words in the reply. Chinese if absent.
    language: Option<Language>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AcceptProposalsOut {
    pub booked_ids: Vec<Id>,
    pub refused: Vec<RefusedOrderOut>,
    /// New proposals for those refused.
    pub records: Vec<ProposalOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RefusedOrderOut {
    pub requirement_id: Id,
    pub code: i32,
    pub message: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClaimManyOut {
    pub claimed_ids: Vec<Id>,
    pub refused: Vec<RefusedOrderOut>,
}

#[derive(Deserialize, ToSchema, Fields!)]
struct AcceptForGroupIn {
    items: Vec<AcceptedItemIn>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AcceptForGroupOut {
    pub booked_ids: Vec<Id>,
}
