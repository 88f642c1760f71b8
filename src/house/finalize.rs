//! Finalize, reopen and reject, and the guest's voucher.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{below_requirement, by_id, with_optional_reason, with_reason};
use crate::http::{Api, Date};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &below_requirement("/finalize"), "house.finalize", by_id::<VoucherOut>);
    api.route(Method::POST, &below_requirement("/reopen"), "house.reopen", with_optional_reason);
    api.route(Method::POST, &below_requirement("/reject"), "house.reject", with_reason);
    api.route(Method::GET, &below_requirement("/voucher"), "house.read_voucher", by_id::<VoucherOut>);
}

/// For the guest, so it has no prices.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct VoucherOut {
    order_no: String,
    departure_code: Option<String>,
    coordinator_name: String,
    guests: Vec<String>,
    stays: Vec<VoucherStayOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct VoucherStayOut {
    hotel_name: String,
    city: String,
    room_type_name: String,
    check_in: Date,
    check_out: Date,
    nights: i32,
    room_count: i64,
    confirmation_no: Option<String>,
}
