//! Who owns a requirement: claim, transfer and release.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::below_requirement;
use crate::http::{Api, Call, Id, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &below_requirement("/claim"), "house.claim", Call::on_id);
    api.route(Method::POST, &below_requirement("/transfer"), "house.transfer", transfer);
    api.route(Method::POST, &below_requirement("/release"), "house.release", release);
    api.route(Method::GET, "/v3/admin/order/coordinators", "house.list_coordinators", list_coordinators);
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TransferIn {
    to_user_id: Id,
    reason: Option<Text>,
    /// Recorded, with no effect.
    skip_upper_limit: Option<bool>,
}

async fn transfer(call: Call, requirement: Id, input: TransferIn) -> Reply<()> {
    call.arg(requirement).arg(input.to_user_id).arg(input.reason).arg(input.skip_upper_limit).run().await
}

#[derive(Deserialize, ToSchema)]
struct ReleaseIn {
    reason: Option<Text>,
}

async fn release(call: Call, requirement: Id, input: ReleaseIn) -> Reply<()> {
    call.arg(requirement).arg(input.reason).run().await
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CoordinatorOut {
    user_id: Id,
    display_name: String,
}

async fn list_coordinators(call: Call, (): (), _: NoInput) -> Reply<Vec<CoordinatorOut>> {
    call.run().await
}
