//! Payments, refunds and the books.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::admin;
use super::orders::SaleReferenceIn;
use crate::http::api::Download;
use crate::http::{Api, Call, Date, Id, Instant, Money, Page, Reply, Text};
use crate::sheets::write::{Column, Kind, Workbook};

pub fn routes(api: &mut Api) {
    api.list(&admin("/payments"), "sale.list_payments", list_payments);
    api.route(Method::POST, &admin("/payments/{paymentId}/mark-refunded"), "sale.mark_refunded", mark_refunded);
    api.route(Method::GET, &admin("/accounts"), "sale.read_accounts", read_accounts);
    api.download(&admin("/export/books"), "sale.export_books", export_books);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListPaymentsIn {
    refund_status: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SalePaymentOut {
    payment_id: Id,
    order_no: String,
    /// `ONLINE` or `MANUAL`.
    method: String,
    reference: String,
    amount: Money,
    fee: Money,
    received_at: Instant,
    /// `BY_HAND` (a person is to make it), `UNDER_WAY` or `REFUNDED`; null if no refund is due.
    refund_status: Option<String>,
    /// `CANCELLED`, `LATE`, `SECOND` or `SEED`.
    refund_reason: Option<String>,
    refunded_at: Option<Instant>,
    refund_reference: Option<String>,
}

async fn list_payments(call: Call, (): (), input: ListPaymentsIn) -> Reply<Page<SalePaymentOut>> {
    call.arg(input.refund_status).run().await
}

async fn mark_refunded(call: Call, payment: Id, input: SaleReferenceIn) -> Reply<()> {
    call.arg(payment).arg(input.reference).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BooksIn {
    from: Date,
    /// Included.
    to: Date,
    campaign_id: Option<Id>,
}

#[derive(Deserialize, Serialize, ToSchema)]
struct AccountOut {
    account: String,
    debit: Money,
    credit: Money,
}

async fn read_accounts(call: Call, (): (), input: BooksIn) -> Reply<Vec<AccountOut>> {
    call.arg(input.from).arg(input.to).arg(input.campaign_id).run().await
}

const METHOD: Column = ("收款方式", "method", Kind::Choice(&[("ONLINE", "在线支付"), ("MANUAL", "人工收款")]));
const ACCOUNTS: &[Column] =
    &[("科目", "account", Kind::Text), ("借方", "debit", Kind::Money), ("贷方", "credit", Kind::Money)];
const RECEIVABLES: &[Column] = &[
    ("确认日期", "date", Kind::Date),
    ("订单号", "orderNo", Kind::Text),
    ("活动", "campaign", Kind::Text),
    ("渠道", "channel", Kind::Text),
    ("酒店", "hotel", Kind::Text),
    ("入住日期", "checkIn", Kind::Date),
    ("间夜", "roomNights", Kind::Count),
    ("应收", "total", Kind::Money),
    ("手续费", "fee", Kind::Money),
    METHOD,
    ("收款凭证", "reference", Kind::Text),
    ("订单类型", "kind", Kind::Choice(&[("REAL", "正式"), ("SEED", "种子用户")])),
    ("当前状态", "status", Kind::Choice(&[("CONFIRMED", "已确认"), ("CANCELLED", "已取消")])),
];
const REFUND_REASONS: &[(&str, &str)] =
    &[("CANCELLED", "订单取消"), ("LATE", "取消后到账"), ("SECOND", "重复付款"), ("SEED", "种子用户返还")];
const REFUNDS: &[Column] = &[
    ("应退日期", "date", Kind::Date),
    ("订单号", "orderNo", Kind::Text),
    ("金额", "amount", Kind::Money),
    METHOD,
    ("原因", "refundReason", Kind::Choice(REFUND_REASONS)),
    (
        "状态",
        "refundStatus",
        Kind::Choice(&[("BY_HAND", "待人工退款"), ("UNDER_WAY", "退款中"), ("REFUNDED", "已退款")]),
    ),
    ("退款日期", "refundedOn", Kind::Date),
    ("退款凭证", "refundReference", Kind::Text),
];
const ENTRIES: &[(&str, &str)] =
    &[("PAYMENT", "收款"), ("RECEIVABLE", "确认收入"), ("REVERSAL", "冲销"), ("REFUND", "退款")];
const JOURNAL: &[Column] = &[
    ("日期", "date", Kind::Date),
    ("订单号", "orderNo", Kind::Text),
    ("摘要", "entry", Kind::Choice(ENTRIES)),
    ("科目", "account", Kind::Text),
    ("借方", "debit", Kind::Money),
    ("贷方", "credit", Kind::Money),
];

#[derive(Deserialize)]
struct Books {
    accounts: Vec<AccountOut>,
    receivables: Vec<Value>,
    refunds: Vec<Value>,
    /// Date, order, entry, account and amount. It has many rows an order, so they come without their names.
    journal: Vec<(Date, String, String, String, Money)>,
}

async fn export_books(call: Call, (): (), input: BooksIn) -> Reply<Download> {
    let books: Books = call.arg(input.from).arg(input.to).arg(input.campaign_id).run().await?;
    let journal = books.journal.into_iter().map(|(date, order_no, entry, account, Money(amount))| {
        let side = if amount.is_sign_negative() { "credit" } else { "debit" };
        json!({"date": date, "orderNo": order_no, "entry": entry, "account": account, side: Money(amount.abs())})
    });
    Workbook::download(format!("特卖账务 {} 至 {}", input.from.0, input.to.0), move |book| {
        book.sheet("科目汇总", ACCOUNTS, books.accounts)?;
        book.sheet("应收", RECEIVABLES, books.receivables)?;
        book.sheet("退款", REFUNDS, books.refunds)?;
        book.sheet("分录", JOURNAL, journal)
    })
    .await
}
