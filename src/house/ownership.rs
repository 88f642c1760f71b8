//! Who owns a requirement: claim, transfer, release and hand-over.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{below_requirement, with_optional_reason};
use crate::http::{Api, Call, Id, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::POST, &below_requirement("/claim"), "house.claim", Call::on_id);
    api.route(Method::POST, &below_requirement("/transfer"), "house.transfer", transfer);
    api.route(Method::POST, &below_requirement("/release"), "house.release", with_optional_reason);
    api.route(Method::POST, "/v3/admin/order/hand-overs", "house.hand_over", hand_over);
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
#[serde(rename_all = "camelCase")]
struct HandOverIn {
    from_user_id: Id,
    to_user_id: Id,
    /// At least 10 characters, as for a super admin's transfer.
    reason: Option<Text>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HandOverOut {
    /// Orders in no group.
    requirement_count: i32,
    group_count: i32,
    /// Orders and groups that did not fit in this call: repeat it until this is 0.
    remaining: i64,
}

async fn hand_over(call: Call, (): (), input: HandOverIn) -> Reply<HandOverOut> {
    call.arg(input.from_user_id).arg(input.to_user_id).arg(input.reason).run().await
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
