//! What we owe each hotel.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::http::{Api, Call, Date, Id, Money, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.list("/v3/admin/order/statements", "house.list_statements", list);
    api.route(Method::GET, "/v3/admin/order/hotels/{hotelId}/statement", "house.read_statement", read);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListStatementsIn {
    /// `YYYY-MM`; this month if absent.
    month: Option<Text>,
    hotel_id: Option<Id>,
    settle_type: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StatementTotalsOut {
    month: String,
    hotel_id: Id,
    hotel_name: String,
    city: String,
    /// Null in a statement of all settle types.
    settle_type: Option<String>,
    room_nights: i64,
    room_amount: Money,
    penalty_amount: Money,
    /// `payableAmount` and `cashAmount` together.
    total_amount: Money,
    /// What we are to pay the hotel.
    payable_amount: Money,
    /// Rooms that are paid for at the hotel's desk.
    cash_amount: Money,
    /// Confirmed with no price, so missing from the amounts.
    unpriced_room_nights: i64,
    /// Not in the total: confirmed rooms that have been given up or changed, and that the hotel may yet bill. Null if
    /// some of them have no price.
    amount_at_risk: Option<Money>,
}

async fn list(call: Call, (): (), input: ListStatementsIn) -> Reply<Page<StatementTotalsOut>> {
    call.arg(input.month).arg(input.hotel_id).arg(input.settle_type).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReadStatementIn {
    /// `YYYY-MM`; this month if absent.
    month: Option<Text>,
    settle_type: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StatementOut {
    #[serde(flatten)]
    totals: StatementTotalsOut,
    lines: Vec<StatementLineOut>,
    /// What makes up `amountAtRisk`.
    at_risk_lines: Vec<StatementLineOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct StatementLineOut {
    /// `ROOM` (a tour's), `SALE` (sold to a buyer) or `PENALTY`. At risk: `READ_ONLY`, `HOTEL_NOT_TOLD` or
    /// `ASKED_AGAIN`.
    kind: String,
    stay_date: Date,
    /// Null on a `SALE` line, whose `orderNo` is the sale order's.
    requirement_id: Option<Id>,
    order_no: String,
    departure_code: Option<String>,
    settle_type: String,
    room_type_name: Option<String>,
    room_count: Option<i32>,
    price: Option<Money>,
    amount: Option<Money>,
    confirmation_no: Option<String>,
    note: Option<String>,
}

async fn read(call: Call, hotel: Id, input: ReadStatementIn) -> Reply<StatementOut> {
    call.arg(hotel).arg(input.month).arg(input.settle_type).run().await
}
