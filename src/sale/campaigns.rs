//! Campaigns and their stages.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::loose::Loose;
use super::stock::CampaignLimits;
use super::{admin, below_campaign};
use crate::http::{Api, Call, Date, Id, Instant, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &admin("/campaigns"), "sale.create_campaign", create);
    api.list(&admin("/campaigns"), "sale.list_campaigns", list);
    api.route(Method::GET, &below_campaign(""), "sale.read_campaign", read);
    api.route(Method::PUT, &below_campaign(""), "sale.update_campaign", update);
    api.route(Method::POST, &below_campaign("/stage"), "sale.set_stage", set_stage);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateCampaignIn {
    code: Text,
    name: Text,
    room_type_ids: Vec<Id>,
    stay_from: Date,
    /// The last night.
    stay_to: Date,
    opens_at: Instant,
    closes_at: Instant,
    total_room_nights: i32,
    /// Channels' codes.
    channels: Vec<Text>,
    /// The most rooms sold for any one night, of all room types together.
    daily_limit: Option<i32>,
    eligibility: Option<Vec<Loose>>,
    pricing: Option<Vec<Loose>>,
    /// The most rooms in one order: 5 unless given.
    rooms_per_order: Option<i32>,
    /// The most room-nights in a member's unpaid orders, of all campaigns: 30 unless given.
    unpaid_room_nights: Option<i32>,
    /// A member cannot order while this many of their orders went unpaid in the last 24 hours: 3 unless given.
    lapses_per_day: Option<i32>,
    /// How many orders a member may have at the seed price: 1 unless given.
    seed_orders_per_member: Option<i32>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateCampaignOut {
    campaign_id: Id,
}

async fn create(call: Call, (): (), input: CreateCampaignIn) -> Reply<CreateCampaignOut> {
    let call = call.arg(input.code).arg(input.name).arg(input.room_type_ids).arg(input.stay_from).arg(input.stay_to);
    let call = call.arg(input.opens_at).arg(input.closes_at).arg(input.total_room_nights).arg(input.channels);
    let call = call.arg(input.daily_limit).json(&input.eligibility).json(&input.pricing);
    let call = call.arg(input.rooms_per_order).arg(input.unpaid_room_nights).arg(input.lapses_per_day);
    call.arg(input.seed_orders_per_member).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateCampaignIn {
    name: Option<Text>,
    opens_at: Option<Instant>,
    closes_at: Option<Instant>,
    total_room_nights: Option<i32>,
    daily_limit: Option<i32>,
    channels: Option<Vec<Text>>,
    /// Of all members, until the stage next changes.
    share_percent: Option<i32>,
    /// `OFF`, `RECORD` or `ENFORCE`.
    screening: Option<Text>,
    rooms_per_order: Option<i32>,
    unpaid_room_nights: Option<i32>,
    lapses_per_day: Option<i32>,
    seed_orders_per_member: Option<i32>,
    /// `dailyLimit`, to have none.
    unset: Option<Vec<Text>>,
}

async fn update(call: Call, campaign: Id, input: UpdateCampaignIn) -> Reply<()> {
    let call = call.arg(campaign).arg(input.name).arg(input.opens_at).arg(input.closes_at);
    let call = call.arg(input.total_room_nights).arg(input.daily_limit).arg(input.channels);
    let call = call.arg(input.share_percent).arg(input.screening).arg(input.unset);
    let call = call.arg(input.rooms_per_order).arg(input.unpaid_room_nights).arg(input.lapses_per_day);
    call.arg(input.seed_orders_per_member).run().await
}

#[derive(Deserialize, ToSchema)]
struct SetStageIn {
    /// `DRAFT`, `STAFF`, `SEED`, `CHANNEL` or `FULL`.
    stage: Text,
    reason: Option<Text>,
}

async fn set_stage(call: Call, campaign: Id, input: SetStageIn) -> Reply<()> {
    call.arg(campaign).arg(input.stage).arg(input.reason).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListCampaignsIn {
    keyword: Option<Text>,
    stage: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CampaignOut {
    campaign_id: Id,
    code: String,
    name: String,
    stage: String,
    stage_since: Instant,
    share_percent: i32,
    screening: String,
    stay_from: Date,
    stay_to: Date,
    opens_at: Instant,
    closes_at: Instant,
    warmed_at: Option<Instant>,
    total_room_nights: i32,
    /// Sold or locked.
    taken_room_nights: i32,
    daily_limit: Option<i32>,
    rooms_per_order: i32,
    unpaid_room_nights: i32,
    lapses_per_day: i32,
    seed_orders_per_member: i32,
    /// 0 before any rules are given.
    rule_version: i32,
    channels: Vec<String>,
    version: String,
}

async fn list(call: Call, (): (), input: ListCampaignsIn) -> Reply<Page<CampaignOut>> {
    call.arg(input.keyword).arg(input.stage).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CampaignRoomOut {
    room_type_id: Id,
    room_type_name: String,
    hotel_id: Id,
    hotel_name: String,
    city: String,
    /// The hotel's breaker has tripped.
    suspended: bool,
    /// The hotel's, for reopening it. Buyers are not given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct CapOut {
    /// `CAMPAIGN`, `NIGHT`, `HOTEL`, `CITY_TIER` or `EXTRA`.
    kind: String,
    name: String,
    date: Option<Date>,
    quota: i32,
    taken: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CampaignDetailOut {
    campaign: CampaignOut,
    room_types: Vec<CampaignRoomOut>,
    eligibility: Option<Vec<Value>>,
    pricing: Option<Vec<Value>>,
    limits: CampaignLimits,
    caps: Vec<CapOut>,
    /// What keeps it in `DRAFT`: `RULES`, `CHANNEL_STOCK`, `PMS_CODES`.
    lacks: Vec<String>,
    stable_since: Instant,
    /// For any write to the campaign: its settings, stage, rules, limits or channel stock.
    version: String,
}

async fn read(call: Call, campaign: Id, _: NoInput) -> Reply<CampaignDetailOut> {
    call.arg(campaign).run().await
}
