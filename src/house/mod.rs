//! The room desk: orders, their requirements, and the rooms assigned to them.

mod assignments;
mod orders;
mod ownership;
mod requirements;
mod sheets;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    orders::routes(api);
    requirements::routes(api);
    ownership::routes(api);
    assignments::routes(api);
    sheets::routes(api);
}

/// A path below one requirement.
fn below_requirement(rest: &str) -> String {
    format!("/v3/admin/order/hotel-requirements/{{requirementId}}{rest}")
}
