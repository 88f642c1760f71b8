//! The room desk: orders, their requirements, and the rooms assigned to them.

mod assignments;
mod erasure;
mod finalize;
mod groups;
mod history;
mod inquiries;
mod orders;
mod overview;
mod ownership;
mod requirements;
mod rooming;
pub mod sheets;
mod statements;
mod tasks;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::http::{Api, Call, Id, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    orders::routes(api);
    requirements::routes(api);
    ownership::routes(api);
    assignments::routes(api);
    inquiries::routes(api);
    finalize::routes(api);
    tasks::routes(api);
    groups::routes(api);
    rooming::routes(api);
    erasure::routes(api);
    history::routes(api);
    statements::routes(api);
    overview::routes(api);
    sheets::routes(api);
}

/// A path below one requirement.
fn below_requirement(rest: &str) -> String {
    format!("/v3/admin/order/hotel-requirements/{{requirementId}}{rest}")
}

/// The whole handler of an operation that takes only the id in its path, and replies.
async fn by_id<O: serde::de::DeserializeOwned>(call: Call, id: Id, _: NoInput) -> Reply<O> {
    call.arg(id).run().await
}

#[derive(Deserialize, ToSchema)]
struct ReasonIn {
    reason: Text,
}

async fn with_reason(call: Call, id: Id, input: ReasonIn) -> Reply<()> {
    call.arg(id).arg(input.reason).run().await
}

#[derive(Deserialize, ToSchema)]
struct OptionalReasonIn {
    reason: Option<Text>,
}

async fn with_optional_reason(call: Call, id: Id, input: OptionalReasonIn) -> Reply<()> {
    call.arg(id).arg(input.reason).run().await
}
