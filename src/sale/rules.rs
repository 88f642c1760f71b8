//! Who may buy, and at what price.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::loose::Loose;
use super::orders::PriceLineOut;
use super::{admin, below_campaign};
use crate::http::{Api, Call, Date, Id, Instant, Money, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::PUT, &below_campaign("/rules"), "sale.set_rules", set_rules);
    api.list(&below_campaign("/rules"), "sale.list_rules", list_rules);
    api.route(Method::POST, &below_campaign("/explain"), "sale.explain", explain);
    api.route(Method::GET, &admin("/facts"), "sale.list_facts", list_facts);
    api.route(Method::PUT, &admin("/factors/{name}"), "sale.set_factor", set_factor);
    api.route(Method::GET, &admin("/factors"), "sale.list_factors", list_factors);
}

#[derive(Deserialize, ToSchema)]
struct SetRulesIn {
    /// Each is `{fact, op, value, reason}` or `{any: [{fact, op, value}], reason}`. All must hold.
    eligibility: Option<Vec<Loose>>,
    /// Each has a `type`, that type's `rate`, `amount` or `tiers`, and may have a condition as `when`.
    pricing: Option<Vec<Loose>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetRulesOut {
    rule_version: i32,
}

async fn set_rules(call: Call, campaign: Id, input: SetRulesIn) -> Reply<SetRulesOut> {
    call.arg(campaign).json(&input.eligibility).json(&input.pricing).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RuleVersionOut {
    rule_version: i32,
    eligibility: Option<Vec<Value>>,
    pricing: Option<Vec<Value>>,
    created_by: String,
    created_at: Instant,
    /// The campaign's, as it is now.
    version: String,
}

async fn list_rules(call: Call, campaign: Id, _: NoInput) -> Reply<Page<RuleVersionOut>> {
    call.arg(campaign).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ExplainIn {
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
    eligibility: Option<Vec<Loose>>,
    pricing: Option<Vec<Loose>>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct ComparisonOut {
    fact: String,
    title: String,
    op: String,
    wanted: Value,
    /// Null where the member has no such fact, which fails.
    actual: Value,
    holds: bool,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct ConditionOut {
    reason: String,
    holds: bool,
    comparisons: Vec<ComparisonOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ExplanationOut {
    /// Whether anyone can order this stay now.
    open: bool,
    in_audience: bool,
    /// From 0 to 99: the member is within a share that is greater.
    bucket: i32,
    eligible: bool,
    conditions: Vec<ConditionOut>,
    rooms_left: i32,
    /// Absent, like `total`, if a night has no list price.
    list_total: Option<Money>,
    total: Option<Money>,
    lines: Vec<PriceLineOut>,
}

async fn explain(call: Call, campaign: Id, input: ExplainIn) -> Reply<ExplanationOut> {
    let call = call.arg(campaign).arg(input.member_id).arg(input.channel).arg(input.room_type_id);
    let call = call.arg(input.check_in).arg(input.check_out).arg(input.rooms).arg(input.guests);
    call.arg(input.payment_method).arg(input.device_id).json(&input.eligibility).json(&input.pricing).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
struct FactOut {
    fact: String,
    /// `number`, `text`, `date` or `boolean`.
    kind: String,
    title: String,
    ops: Vec<String>,
}

async fn list_facts(call: Call, (): (), _: NoInput) -> Reply<Vec<FactOut>> {
    call.run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetFactorIn {
    /// From 0 to 1.
    #[schema(value_type = f64)]
    value: Money,
    /// Refuse a name that is taken (810009), in place of changing that factor.
    only_new: Option<bool>,
}

async fn set_factor(call: Call, name: Text, input: SetFactorIn) -> Reply<()> {
    call.arg(name).arg(input.value).arg(input.only_new).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FactorOut {
    name: String,
    #[schema(value_type = f64)]
    value: Money,
    updated_at: Instant,
    version: String,
}

async fn list_factors(call: Call, (): (), _: NoInput) -> Reply<Vec<FactorOut>> {
    call.run().await
}
