//! A campaign's marketing and channel layers of stock.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::orders::SaleReasonIn;
use super::{admin, below_campaign};
use crate::http::{Api, Call, Date, Id, Instant, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::PUT, &below_campaign("/limits"), "sale.set_limits", set_limits);
    api.route(Method::PUT, &below_campaign("/channel-stock"), "sale.set_channel_stock", set_channel_stock);
    api.list(&below_campaign("/channel-stock"), "sale.list_channel_stock", list_channel_stock);
    api.route(Method::POST, &below_campaign("/allocate"), "sale.allocate", allocate);
    api.route(Method::POST, &admin("/hotels/{hotelId}/reopen"), "sale.reopen_hotel", reopen);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HotelLimit {
    hotel_id: Id,
    room_nights: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CityTierLimit {
    name: Text,
    cities: Vec<Text>,
    room_nights: i32,
}

/// Bundled with every order.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BundledExtra {
    name: Text,
    /// `GUEST_NIGHT`, `ROOM_NIGHT`, or `STAY`: one, on the day of check-in.
    per: Text,
    daily_quota: i32,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CampaignLimits {
    hotels: Option<Vec<HotelLimit>>,
    city_tiers: Option<Vec<CityTierLimit>>,
    extras: Option<Vec<BundledExtra>>,
}

async fn set_limits(call: Call, campaign: Id, limits: CampaignLimits) -> Reply<()> {
    call.arg(campaign).json(&limits.hotels).json(&limits.city_tiers).json(&limits.extras).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SetChannelStockIn {
    channel: Text,
    room_type_id: Id,
    from: Date,
    /// Included.
    to: Date,
    /// Rooms a night, those already sold and locked among them.
    quota: i32,
}

async fn set_channel_stock(call: Call, campaign: Id, input: SetChannelStockIn) -> Reply<()> {
    let call = call.arg(campaign).arg(input.channel).arg(input.room_type_id);
    call.arg(input.from).arg(input.to).arg(input.quota).run().await
}

/// What is left out means all of the campaign's.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AllocateIn {
    room_type_id: Option<Id>,
    from: Option<Date>,
    to: Option<Date>,
}

async fn allocate(call: Call, campaign: Id, input: AllocateIn) -> Reply<()> {
    call.arg(campaign).arg(input.room_type_id).arg(input.from).arg(input.to).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListChannelStockIn {
    room_type_id: Option<Id>,
    channel: Option<Text>,
    from: Option<Date>,
    to: Option<Date>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChannelStockOut {
    hotel_name: String,
    room_type_id: Id,
    room_type_name: String,
    date: Date,
    channel: String,
    channel_name: String,
    quota: i32,
    left: i32,
    sold: i32,
    /// By unpaid orders.
    locked: i32,
    /// Off sale because the PMS does not have them.
    withheld: i32,
    /// False where it is shared out by GMV weight.
    by_hand: bool,
    /// With the PMS: `PENDING`, `SYNCED` or `FAILED`; `LOCAL` where there is none.
    sync_status: String,
    synced_at: Option<Instant>,
    /// The campaign's.
    version: String,
}

async fn list_channel_stock(call: Call, campaign: Id, input: ListChannelStockIn) -> Reply<Page<ChannelStockOut>> {
    call.arg(campaign).arg(input.room_type_id).arg(input.channel).arg(input.from).arg(input.to).run().await
}

async fn reopen(call: Call, hotel: Id, input: SaleReasonIn) -> Reply<()> {
    call.arg(hotel).arg(input.reason).run().await
}
