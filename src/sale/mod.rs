//! Flash sales of discount rooms.

pub mod campaigns;
pub mod choices;
pub mod finance;
mod freeform_json;
pub mod members;
pub mod ordering;
pub mod orders;
pub mod rules;
pub mod shop;
pub mod stock;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    campaigns::routes(api);
    finance::routes(api);
    members::routes(api);
    ordering::routes(api);
    orders::routes(api);
    rules::routes(api);
    shop::routes(api);
    stock::routes(api);
}

fn admin(rest: &str) -> String {
    format!("/v3/admin/sale{rest}")
}

fn below_campaign(rest: &str) -> String {
    admin(&format!("/campaigns/{{campaignId}}{rest}"))
}
