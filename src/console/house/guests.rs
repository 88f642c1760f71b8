//! An order's rooming list and receipts, which finance may read too, and a hotel's list of guests.

use askama::Template;
use macro_rules_attribute::derive;
use serde::Deserialize;

use super::of_order;
use crate::console::shell::{Body, Day, Moment, Named, OfRequirement, Optional, Screen, View, Visit, distinct, read};
use crate::db::{Args, Fields};
use crate::house::choices::{GuestKind, OrderStatus, RequirementStatus};
use crate::house::guests::rooming::{HotelRoomingOut, ReplacedRoomingOut, RoomingException, RoomingGuest, RoomingOut};
use crate::house::orders::reads::{AssignmentOut, RequirementDetailOut, RequirementOut};
use crate::house::sheets::receipts::ReceiptOut;
use crate::http::{Date, Id, Page, Reply};

const REPLACED_LISTS_A_PAGE: i32 = 5;

pub fn screens() -> Vec<Screen> {
    vec![
        of_order(Screen::staff("/requirements/{requirementId}/rooming", "house.read_rooming", "分房|Rooming", rooming)),
        of_order(Screen::staff(
            "/requirements/{requirementId}/receipts",
            "house.list_receipts",
            "凭证|Receipts",
            receipts,
        )),
        Screen::staff("/hotels/{hotelId}/guests", "house.read_hotel_rooming", "入住名单|Guests", hotel_list)
            .under("/hotels"),
    ]
}

#[derive(Template, Body!)]
#[template(path = "house/guests/rooming.html")]
struct Rooming {
    view: View,
    /// Finance may not read the requirement itself.
    detail: Option<RequirementDetailOut>,
    rooming: RoomingOut,
    replaced: Option<Page<ReplacedRoomingOut>>,
}

async fn rooming(visit: Visit) -> Reply<Rooming> {
    let requirement: Args = visit.url::<OfRequirement>()?.into();
    let reads = [
        read("house.read_requirement", requirement.clone()).if_allowed(),
        read("house.read_rooming", requirement.clone()),
        visit.list_by(REPLACED_LISTS_A_PAGE, "house.list_replaced_rooming", requirement)?.if_allowed(),
    ];
    let (view, (detail, rooming, replaced)) = visit.read(reads).await?;
    Ok(Rooming { view, detail, rooming, replaced })
}

impl Rooming {
    fn is(&self, status: RequirementStatus) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.requirement.status == status)
    }

    fn has_say(&self) -> bool {
        let is_owner = self.detail.as_ref().is_some_and(|detail| self.is_me(&detail.requirement.claimer_id));
        (is_owner || self.may("house.create_order")) && !self.is(RequirementStatus::Voided)
    }

    /// The first row of each room type that is booked.
    fn room_types(&self) -> Vec<&AssignmentOut> {
        distinct(self.detail.iter().flat_map(|detail| &detail.assignments), |row| row.room_type_id)
    }
}

impl RoomingGuest {
    fn exceptions(&self) -> &[RoomingException] {
        self.nights.as_deref().unwrap_or_default()
    }
}

impl Named for &RoomingGuest {
    fn value_and_label(self) -> (String, String) {
        (self.name.to_string(), self.name.to_string())
    }
}

#[derive(Template, Body!)]
#[template(path = "house/guests/receipts.html")]
struct Receipts {
    view: View,
    detail: Option<RequirementDetailOut>,
    rooming: RoomingOut,
    receipts: Vec<ReceiptOut>,
}

async fn receipts(visit: Visit) -> Reply<Receipts> {
    let requirement: Args = visit.url::<OfRequirement>()?.into();
    let reads = [
        read("house.read_requirement", requirement.clone()).if_allowed(),
        read("house.read_rooming", requirement.clone()),
        read("house.list_receipts", requirement),
    ];
    let (view, (detail, rooming, receipts)) = visit.read(reads).await?;
    Ok(Receipts { view, detail, rooming, receipts })
}

impl Receipts {
    fn may_edit(&self) -> bool {
        let is_mine =
            |order: &RequirementOut| self.is_me(&order.claimer_id) && order.status != RequirementStatus::Voided;
        self.may("house.attach_receipt") && self.detail.as_ref().is_some_and(|detail| is_mine(&detail.requirement))
    }
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
struct HotelListIn {
    hotel_id: Id,
    from: Option<Date>,
    to: Option<Date>,
}

#[derive(Template, Body!)]
#[template(path = "house/guests/hotel_list.html")]
struct HotelList {
    view: View,
    rooming: HotelRoomingOut,
}

async fn hotel_list(visit: Visit) -> Reply<HotelList> {
    let (view, rooming) = visit.read_one::<HotelListIn, _>("house.hotel_list_page").await?;
    Ok(HotelList { view, rooming })
}
