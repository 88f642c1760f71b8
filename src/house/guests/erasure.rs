//! Erasing ID numbers and phones. A number travels in a body, never in an address that a proxy would log.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::db::Fields;
use crate::house::below_requirement;
use crate::http::{Api, Text};

pub fn routes(api: &mut Api) {
    api.post::<EraseNumbersIn, EraseNumbersOut>(&below_requirement("/rooming/erase"), "house.erase_numbers");
    api.post::<ErasePersonIn, ErasePersonOut>("/v3/admin/ops/erasures", "ops.erase_person");
}

#[derive(Deserialize, ToSchema, Fields!)]
struct EraseNumbersIn {
    /// One guest, of the list or of an earlier one. Every guest if absent.
    name: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EraseNumbersOut {
    /// How many different numbers were erased.
    pub erased_count: i32,
    /// The order's receipts, which stay. Withdraw one that shows a number, and erase again.
    pub receipt_count: i32,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct ErasePersonIn {
    id_number: Option<Text>,
    phone: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErasePersonOut {
    pub order_count: i32,
    /// 1 if a buyer's account was closed.
    pub buyer_count: i32,
    /// Further orders have these numbers: call again.
    pub more: bool,
}
