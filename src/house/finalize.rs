//! Finalize, reopen and reject, and the guest's voucher.

use axum::http::Method;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{below_requirement, by_id, with_optional_reason, with_reason};
use crate::http::{Api, Call, Date, Id, Reply};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &below_requirement("/finalize"), "house.finalize", finalize::<VoucherOut>);
    api.route(Method::POST, &below_requirement("/reopen"), "house.reopen", with_optional_reason);
    api.route(Method::POST, &below_requirement("/reject"), "house.reject", with_reason);
    api.route(Method::GET, &below_requirement("/voucher"), "house.read_voucher", by_id::<VoucherOut>);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FinalizeIn {
    /// Finalize although there are `doubts`. Without it they are 809026.
    accept_doubts: Option<bool>,
}

pub async fn finalize<O: DeserializeOwned>(call: Call, id: Id, input: FinalizeIn) -> Reply<O> {
    call.arg(id).arg(input.accept_doubts).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DoubtOut {
    /// `EXCESS`: more rooms are confirmed than needed. `OTHER_CITY`: a hotel is not in the night's city.
    kind: String,
    order_no: String,
    stay_date: Date,
    city: String,
    /// What the night needs.
    room_count: i32,
    confirmed_count: i64,
    hotel_name: Option<String>,
    hotel_city: Option<String>,
}

/// For the guest, so it has no prices.
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct VoucherOut {
    order_no: String,
    departure_code: Option<String>,
    coordinator_name: String,
    guests: Vec<String>,
    /// Further guests, whose names are not known.
    unnamed_count: i32,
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
