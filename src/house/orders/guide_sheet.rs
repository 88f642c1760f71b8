//! The guide's sheet of an order or a group.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::finalize::VoucherStayOut;
use crate::house::below_requirement;
use crate::http::{Api, Date, NoInput};

pub fn routes(api: &mut Api) {
    api.get::<NoInput, GuideSheetOut>(&below_requirement("/guide-sheet"), "house.read_guide_sheet");
    api.get::<NoInput, GuideSheetOut>("/v3/admin/order/groups/{groupId}/guide-sheet", "house.read_group_guide_sheet");
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GuideSheetOut {
    /// The order's number, or the departure's code.
    pub reference: String,
    pub coordinator_name: Option<String>,
    /// The confirmed rooms.
    pub stays: Vec<VoucherStayOut>,
    pub short_nights: Vec<GuideShortNightOut>,
    pub contacts: Vec<GuideContactOut>,
    pub parties: Vec<GuidePartyOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GuideShortNightOut {
    pub stay_date: Date,
    pub city: String,
    /// The rooms that are not confirmed yet.
    pub short_count: i64,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GuideContactOut {
    pub hotel_name: String,
    pub name: String,
    pub phone: Option<String>,
    pub email: Option<String>,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct GuidePartyOut {
    pub order_no: String,
    pub guests: Vec<String>,
    /// Further guests, whose names are not known.
    pub unnamed_count: i32,
}
