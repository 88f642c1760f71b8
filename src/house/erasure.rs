//! Erasing ID numbers and phones. A number travels in a body, never in an address that a proxy would log.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::below_requirement;
use crate::http::{Api, Call, Id, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &below_requirement("/rooming/erase"), "house.erase_numbers", erase_numbers);
    api.route(Method::POST, "/v3/admin/ops/erasures", "ops.erase_person", erase_person);
}

#[derive(Deserialize, ToSchema)]
struct EraseNumbersIn {
    /// One guest, of the list or of an earlier one. Every guest if absent.
    name: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EraseNumbersOut {
    /// How many different numbers were erased.
    erased_count: i32,
    /// The order's receipts, which stay. Withdraw one that shows a number, and erase again.
    receipt_count: i32,
}

async fn erase_numbers(call: Call, requirement: Id, input: EraseNumbersIn) -> Reply<EraseNumbersOut> {
    call.arg(requirement).arg(input.name).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ErasePersonIn {
    id_number: Option<Text>,
    phone: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ErasePersonOut {
    order_count: i32,
    /// 1 if a buyer's account was closed.
    buyer_count: i32,
    /// Further orders have these numbers: call again.
    more: bool,
}

async fn erase_person(call: Call, (): (), input: ErasePersonIn) -> Reply<ErasePersonOut> {
    call.arg(input.id_number).arg(input.phone).run().await
}
