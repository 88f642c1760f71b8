//! What else a buyer does: looks at offers, follows their orders, and waits for rooms.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::buyer::{Buyer, route};
use super::campaigns::CampaignRoomOut;
use super::ordering::StayIn;
use super::orders::{ComplaintIn, SaleOrderOut, SaleOrderStatusOut};
use crate::http::input::Paging;
use crate::http::{Api, Date, Id, Instant, Money, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    let (get, post) = (|path| (Method::GET, path), |path| (Method::POST, path));
    route(api, get("/campaigns"), ("sale.list_offers", "List the offers that the buyer may see."), list_offers);
    route(api, get("/campaigns/{campaignId}"), ("sale.read_offer", "Read an offer, with the server's time."), offer);
    let path = "/campaigns/{campaignId}/room-types/{roomTypeId}/nights";
    route(api, get(path), ("sale.read_offer_nights", "Read each night's list price and rooms left."), nights);

    route(api, get("/orders"), ("sale.list_own_orders", "List the buyer's orders, newest first."), list_orders);
    route(api, get("/orders/{orderNo}"), ("sale.read_own_order", "Read one of the buyer's orders."), read_order);
    route(api, post("/orders/{orderNo}/cancel"), ("sale.cancel_own_order", "Give up an unpaid order."), cancel);
    route(api, post("/orders/{orderNo}/complaints"), ("sale.complain", "Complain about an order."), complain);

    let path = "/campaigns/{campaignId}/waiting-list";
    route(api, post(path), ("sale.join_waiting_list", "Wait for a stay that is sold out."), join);
    route(api, get("/waiting-list"), ("sale.list_own_waits", "List the buyer's latest 100 waits."), list_waits);
    route(api, (Method::DELETE, "/waiting-list/{waiterId}"), ("sale.leave_waiting_list", "Stop waiting."), leave);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OfferOut {
    campaign_id: Id,
    name: String,
    /// `NOT_OPEN`, `OPEN` or `CLOSED`.
    state: String,
    /// Of the orders placed now: `REAL`, `SEED` or `TEST`.
    kind: String,
    stay_from: Date,
    stay_to: Date,
    orders_open_at: Instant,
    closes_at: Instant,
    /// Count down from this, not from the device's clock.
    server_time: Instant,
    extras: Vec<String>,
    room_types: Vec<CampaignRoomOut>,
}

async fn list_offers(buyer: Buyer, (): (), _: NoInput) -> Reply<Vec<OfferOut>> {
    let args = vec![buyer.channel()];
    buyer.run(args).await
}

async fn offer(buyer: Buyer, campaign: Id, _: NoInput) -> Reply<OfferOut> {
    let args = vec![buyer.channel(), campaign.into()];
    buyer.run(args).await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct OfferNightOut {
    date: Date,
    list_price: Option<Money>,
    /// The smallest of the three layers.
    rooms_left: i32,
}

async fn nights(buyer: Buyer, (campaign, room_type): (Id, Id), _: NoInput) -> Reply<Vec<OfferNightOut>> {
    let args = vec![buyer.channel(), campaign.into(), room_type.into()];
    buyer.run(args).await
}

#[derive(Deserialize, Serialize, ToSchema)]
struct OwnOrdersOut {
    records: Vec<SaleOrderOut>,
    total: i64,
}

async fn list_orders(buyer: Buyer, (): (), paging: Paging) -> Reply<OwnOrdersOut> {
    buyer.run(vec![paging.page.into(), paging.page_size.into()]).await
}

async fn read_order(buyer: Buyer, order_no: Text, _: NoInput) -> Reply<SaleOrderOut> {
    buyer.run(vec![order_no.into()]).await
}

async fn cancel(buyer: Buyer, order_no: Text, _: NoInput) -> Reply<SaleOrderStatusOut> {
    buyer.run(vec![order_no.into()]).await
}

async fn complain(buyer: Buyer, order_no: Text, input: ComplaintIn) -> Reply<()> {
    buyer.run(vec![order_no.into(), input.text.into()]).await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WaitOut {
    waiter_id: Id,
    campaign_id: Id,
    hotel_name: String,
    room_type_id: Id,
    room_type_name: String,
    check_in: Date,
    check_out: Date,
    rooms: i32,
    guests: i32,
    /// `WAITING`, `OFFERED`, `LEFT` or `LAPSED`.
    status: String,
    /// From 1, among those who wait for any of the same nights.
    position: Option<i64>,
    /// The unpaid order that an offer is.
    order_no: Option<String>,
    joined_at: Instant,
}

async fn join(buyer: Buyer, campaign: Id, stay: StayIn) -> Reply<WaitOut> {
    let mut args = vec![buyer.channel(), campaign.into(), stay.room_type_id.into()];
    args.extend([stay.check_in.into(), stay.check_out.into(), stay.rooms.into(), stay.guests.into()]);
    args.extend([stay.payment_method.into(), stay.device_id.into()]);
    buyer.run(args).await
}

async fn list_waits(buyer: Buyer, (): (), _: NoInput) -> Reply<Vec<WaitOut>> {
    buyer.run(Vec::new()).await
}

async fn leave(buyer: Buyer, waiter: Id, _: NoInput) -> Reply<()> {
    buyer.run(vec![waiter.into()]).await
}
