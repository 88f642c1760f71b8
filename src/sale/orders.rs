//! Sale orders, as staff read and settle them.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::admin;
use super::finance::SalePaymentOut;
use crate::db::Error;
use crate::http::{Api, Call, Date, Id, Instant, Money, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    let path = |rest: &str| admin(&format!("/orders/{{orderNo}}{rest}"));
    api.list(&admin("/orders"), "sale.list_orders", list);
    api.route(Method::GET, &path(""), "sale.read_order", read);
    api.route(Method::POST, &path("/mark-paid"), "sale.mark_paid", mark_paid);
    api.route(Method::POST, &path("/confirm"), "sale.confirm_order", confirm);
    api.route(Method::POST, &path("/rebook"), "sale.rebook_order", rebook);
    api.route(Method::POST, &path("/cancel"), "sale.cancel_order", cancel);
    api.route(Method::POST, &path("/complaints"), "sale.record_complaint", record_complaint);
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct PriceLineOut {
    /// `room` (after discounts), a pricing step's type, `unused_subsidy` or `seed_subsidy`.
    r#type: String,
    account: String,
    amount: Money,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SaleOrderOut {
    order_no: String,
    status: String,
    /// `REAL`, `SEED`, or `TEST`, which reaches no hotel.
    kind: String,
    total: Money,
    lines: Vec<PriceLineOut>,
    rule_version: i32,
    campaign_id: Id,
    campaign_name: String,
    channel: String,
    hotel_id: Id,
    hotel_name: String,
    room_type_id: Id,
    room_type_name: String,
    check_in: Date,
    check_out: Date,
    rooms: i32,
    guests: i32,
    extras: Vec<String>,
    remark: Option<String>,
    /// While `PAYING`, with a payment partner.
    pay_url: Option<String>,
    pay_by: Option<Instant>,
    /// The hotel's reference.
    reservation: Option<String>,
    /// Set as soon as the order starts to end: `EXPIRED`, `BUYER`, `STAFF`, `PAYMENT_FAILED`, `PMS_NO_ROOM`,
    /// `PMS_REFUSED` or `TEST_OVER`.
    cancel_reason: Option<String>,
    refund_due: Money,
    refunded: Money,
    created_at: Instant,
    paid_at: Option<Instant>,
    confirmed_at: Option<Instant>,
    cancelled_at: Option<Instant>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SaleOrderSummaryOut {
    order: SaleOrderOut,
    member_id: Id,
    member_name: Option<String>,
    /// Masked for finance.
    phone: String,
    /// Screening's.
    score: Option<i32>,
    fingerprint: Option<String>,
    version: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListSaleOrdersIn {
    campaign_id: Option<Id>,
    status: Option<Text>,
    keyword: Option<Text>,
}

async fn list(call: Call, (): (), input: ListSaleOrdersIn) -> Reply<Page<SaleOrderSummaryOut>> {
    call.arg(input.campaign_id).arg(input.status).arg(input.keyword).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PartnerCallOut {
    kind: String,
    title: String,
    /// What the partner knows it by.
    key: String,
    outbox_status: String,
    outcome: Option<String>,
    completion: Option<String>,
    tries: i32,
    reference: Option<String>,
    last_error: Option<String>,
    due_at: Option<Instant>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SaleOrderMoveOut {
    at: Instant,
    from: String,
    to: String,
    actor_name: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct ComplaintOut {
    at: Instant,
    text: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct SaleOrderDetailOut {
    summary: SaleOrderSummaryOut,
    payments: Vec<SalePaymentOut>,
    calls: Vec<PartnerCallOut>,
    history: Vec<SaleOrderMoveOut>,
    complaints: Vec<ComplaintOut>,
    /// For `cancel`.
    version: String,
}

async fn read(call: Call, order_no: Text, _: NoInput) -> Reply<SaleOrderDetailOut> {
    call.arg(order_no).run().await
}

#[derive(Deserialize, ToSchema)]
pub struct SaleReferenceIn {
    pub reference: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MarkedPaid {
    refund_due: bool,
}

async fn mark_paid(call: Call, order_no: Text, input: SaleReferenceIn) -> Reply<()> {
    let marked: MarkedPaid = call.arg(order_no.clone()).arg(input.reference).run().await?;
    if marked.refund_due { Err(Error::named("SALE_PAID_TOO_LATE", [&order_no.0])) } else { Ok(()) }
}

async fn confirm(call: Call, order_no: Text, input: SaleReferenceIn) -> Reply<()> {
    call.arg(order_no).arg(input.reference).run().await
}

#[derive(Deserialize, ToSchema)]
pub struct SaleReasonIn {
    pub reason: Text,
}

async fn rebook(call: Call, order_no: Text, input: SaleReasonIn) -> Reply<()> {
    call.arg(order_no).arg(input.reason).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct SaleOrderStatusOut {
    /// Not yet `CANCELLED` while a partner has still to let go.
    status: String,
}

async fn cancel(call: Call, order_no: Text, input: SaleReasonIn) -> Reply<SaleOrderStatusOut> {
    call.arg(order_no).arg(input.reason).run().await
}

#[derive(Deserialize, ToSchema)]
pub struct ComplaintIn {
    pub text: Text,
}

async fn record_complaint(call: Call, order_no: Text, input: ComplaintIn) -> Reply<()> {
    call.arg(order_no).arg(input.text).run().await
}
