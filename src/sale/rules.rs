//! Who may buy, and at what price.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::choices::FactKind;
use super::freeform_json::FreeformJson;
use super::orders::PriceLineOut;
use super::{admin, below_campaign};
use crate::db::Fields;
use crate::http::{Api, Date, Id, Instant, Money, NoInput, Text};

pub fn routes(api: &mut Api) {
    api.put::<SetRulesIn, SetRulesOut>(&below_campaign("/rules"), "sale.set_rules");
    api.list::<NoInput, RuleVersionOut>(&below_campaign("/rules"), "sale.list_rules");
    api.post::<ExplainIn, ExplanationOut>(&below_campaign("/explain"), "sale.explain");
    api.get::<NoInput, Vec<FactOut>>(&admin("/facts"), "sale.list_facts");
    api.put::<SetFactorIn, ()>(&admin("/factors/{name}"), "sale.set_factor");
    api.get::<NoInput, Vec<FactorOut>>(&admin("/factors"), "sale.list_factors");
}

#[derive(Deserialize, ToSchema, Fields!)]
struct SetRulesIn {
    /// Each is `{fact, op, value, reason}` or `{any: [{fact, op, value}], reason}`. All must hold.
    eligibility: Option<Vec<FreeformJson>>,
    /// Each has a `type`, that type's `rate`, `amount` or `tiers`, and may have a condition as `when`.
    pricing: Option<Vec<FreeformJson>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SetRulesOut {
    pub rule_version: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuleVersionOut {
    pub rule_version: i32,
    pub eligibility: Option<Vec<Value>>,
    pub pricing: Option<Vec<Value>>,
    pub created_by: String,
    pub created_at: Instant,
    /// The campaign's, as it is now.
    pub version: String,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct ExplainIn {
    /// A brand-new member if absent.
    member_id: Option<Id>,
    /// The campaign's first if absent.
    channel: Option<Text>,
    room_type_id: Id,
    check_in: Date,
    check_out: Date,
    /// 1 if absent, as is `guests`.
    rooms: Option<i32>,
    guests: Option<i32>,
    payment_method: Option<Text>,
    device_id: Option<Text>,
    /// Rules to try in place of the saved ones.
    eligibility: Option<Vec<FreeformJson>>,
    pricing: Option<Vec<FreeformJson>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct ComparisonOut {
    pub fact: String,
    pub title: String,
    pub op: String,
    pub wanted: Value,
    /// Null where the member has no such fact, which fails.
    pub actual: Value,
    pub holds: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct ConditionOut {
    pub reason: String,
    pub holds: bool,
    pub comparisons: Vec<ComparisonOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExplanationOut {
    /// Whether anyone can order this stay now.
    pub open: bool,
    pub in_audience: bool,
    /// From 0 to 99: the member is within a share that is greater.
    pub bucket: i32,
    pub eligible: bool,
    pub conditions: Vec<ConditionOut>,
    pub rooms_left: i32,
    /// Absent, like `total`, if a night has no list price.
    pub list_total: Option<Money>,
    pub total: Option<Money>,
    pub lines: Vec<PriceLineOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct FactOut {
    pub fact: String,
    pub kind: FactKind,
    pub title: String,
    pub ops: Vec<String>,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct SetFactorIn {
    /// From 0 to 1.
    #[schema(value_type = f64)]
    value: Money,
    /// Refuse a name that is taken (810009), in place of changing that factor.
    only_new: Option<bool>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FactorOut {
    pub name: String,
    #[schema(value_type = f64)]
    pub value: Money,
    pub updated_at: Instant,
    pub version: String,
}
