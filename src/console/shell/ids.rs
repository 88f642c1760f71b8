//! What an address names, as the argument of a read.

use macro_rules_attribute::derive;
use serde::Deserialize;

use crate::db::Fields;
use crate::http::{Id, Text};

#[derive(Deserialize, Fields!)]
pub struct OfLink {
    token: Text,
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct OfRequirement {
    requirement_id: Id,
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct OfGroup {
    group_id: Id,
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct OfHotel {
    hotel_id: Id,
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct OfCampaign {
    campaign_id: Id,
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct OfSaleOrder {
    order_no: Text,
}
