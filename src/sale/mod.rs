//! Flash sales of discount rooms.

mod batches;
pub mod buyer;
mod campaigns;
mod finance;
mod loose;
mod members;
mod ordering;
mod orders;
mod rules;
mod shop;
pub mod sign_in;
mod stock;
mod watching;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    members::routes(api);
    campaigns::routes(api);
    rules::routes(api);
    stock::routes(api);
    orders::routes(api);
    finance::routes(api);
    watching::routes(api);
    sign_in::routes(api);
    shop::routes(api);
    ordering::routes(api);
}

fn admin(rest: &str) -> String {
    format!("/v3/admin/sale{rest}")
}

fn below_campaign(rest: &str) -> String {
    admin(&format!("/campaigns/{{campaignId}}{rest}"))
}
