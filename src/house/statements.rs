//! What we owe each hotel.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::StatementLineKind;
use crate::db::Fields;
use crate::http::{Api, Date, Id, Money, Text};
use crate::stock::choices::SettleType;

pub fn routes(api: &mut Api) {
    api.list::<ListStatementsIn, StatementTotalsOut>("/v3/admin/order/statements", "house.list_statements");
    api.get::<ReadStatementIn, StatementOut>("/v3/admin/order/hotels/{hotelId}/statement", "house.read_statement");
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct ListStatementsIn {
    /// `YYYY-MM`; this month if absent.
    month: Option<Text>,
    hotel_id: Option<Id>,
    settle_type: Option<SettleType>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatementTotalsOut {
    pub month: String,
    pub hotel_id: Id,
    pub hotel_name: String,
    pub city: String,
    /// Null in a statement of all settle types.
    pub settle_type: Option<SettleType>,
    pub room_nights: i64,
    pub room_amount: Money,
    pub penalty_amount: Money,
    /// `payableAmount` and `cashAmount` together.
    pub total_amount: Money,
    /// What we are to pay the hotel.
    pub payable_amount: Money,
    /// Rooms that are paid for at the hotel's desk.
    pub cash_amount: Money,
    /// Confirmed with no price, so missing from the amounts.
    pub unpriced_room_nights: i64,
    /// Not in the total: confirmed rooms that have been given up or changed, and that the hotel may yet bill. Null if
    /// some of them have no price.
    pub amount_at_risk: Option<Money>,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct ReadStatementIn {
    /// `YYYY-MM`; this month if absent.
    month: Option<Text>,
    settle_type: Option<SettleType>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatementOut {
    #[serde(flatten)]
    pub totals: StatementTotalsOut,
    pub lines: Vec<StatementLineOut>,
    /// What makes up `amountAtRisk`.
    pub at_risk_lines: Vec<StatementLineOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatementLineOut {
    /// `ROOM` (a tour's), `SALE` (sold to a buyer) or `PENALTY`. At risk: `READ_ONLY`, `HOTEL_NOT_TOLD` or
    pub kind: StatementLineKind,
    pub stay_date: Date,
    /// Null on a `SALE` line, whose `orderNo` is the sale order's.
    pub requirement_id: Option<Id>,
    pub order_no: String,
    pub departure_code: Option<String>,
    pub settle_type: SettleType,
    pub room_type_name: Option<String>,
    pub room_count: Option<i32>,
    pub price: Option<Money>,
    pub amount: Option<Money>,
    pub confirmation_no: Option<String>,
    pub note: Option<String>,
}
