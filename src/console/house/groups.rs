//! Groups, one group, and the choice of hotels for one of its nights.

use askama::Template;
use macro_rules_attribute::derive;
use serde::Deserialize;

use super::SECTION;
use super::nights::{DayAsked, Nights};
use super::rooms::partial_allotment;
use crate::console::shell::{
    Amount, Body, Day, ForScripts, Frame, Moment, OfGroup, Optional, Screen, Values, View, Visit, distinct, read,
};
use crate::db::Fields;
use crate::house::choices::{
    Arrange, AssignmentStatus, DoubtKind, GroupStatus, HotelReply, OrderStatus, RequirementStatus,
};
use crate::house::groups::{GroupDetailOut, GroupHotelOut, GroupOut, GroupRoomsOut, ListGroupsIn};
use crate::house::orders::reads::{NightOut, RequirementOut};
use crate::house::rooms::candidates::{CandidateNightOut, CandidateOut};
use crate::http::{Id, Money, Page, Reply};
use crate::stock::choices::Preference;

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::staff("/groups", "house.list_groups", "团期|Groups", groups).menu(SECTION, "group"),
        Screen::staff("/groups/{groupId}", "house.read_group", "团期|Group", group)
            .under("/groups")
            .with("house/desk.css")
            .with("house/workbench.js")
            .with("shell/preview.js"),
        Screen::staff("/groups/{groupId}/days/{day}", "house.plan_group", "选酒店|Hotels", plan).frame(Frame::Fragment),
    ]
}

#[derive(Template, Body!)]
#[template(path = "house/groups/list.html")]
struct Groups {
    view: View,
    groups: Page<GroupOut>,
}

async fn groups(visit: Visit) -> Reply<Groups> {
    let (view, groups) = visit.read_list::<ListGroupsIn, _>("house.groups_page").await?;
    Ok(Groups { view, groups })
}

#[derive(Template, Body!)]
#[template(path = "house/groups/group.html")]
struct Group {
    view: View,
    detail: GroupDetailOut,
}

async fn group(visit: Visit) -> Reply<Group> {
    let (view, detail) = visit.read_one::<OfGroup, _>("house.read_group").await?;
    Ok(Group { view, detail })
}

impl GroupDetailOut {
    fn live_rooms(&self) -> impl Iterator<Item = &GroupRoomsOut> {
        self.rooms.iter().filter(|rooms| !rooms.read_only)
    }

    fn rows_on(&self, night: &NightOut) -> Vec<&GroupRoomsOut> {
        self.live_rooms().filter(|rooms| rooms.stay_date == night.stay_date).collect()
    }

    fn confirmable_on(&self, night: &NightOut) -> Vec<&GroupRoomsOut> {
        self.rows_on(night).into_iter().filter(|rooms| !rooms.confirmable_ids.is_empty()).collect()
    }

    fn confirmable_at(&self, hotel: &GroupHotelOut) -> Vec<&GroupRoomsOut> {
        let is_there = |rooms: &&GroupRoomsOut| rooms.hotel_id == hotel.hotel_id && !rooms.confirmable_ids.is_empty();
        self.live_rooms().filter(is_there).collect()
    }

    fn left_over(&self) -> Vec<&GroupRoomsOut> {
        self.rooms.iter().filter(|rooms| rooms.read_only && rooms.moving.moves_to.is_none()).collect()
    }

    fn waiting_to_move(&self) -> Vec<&GroupRoomsOut> {
        self.rooms.iter().filter(|rooms| rooms.moving.moves_to.is_some()).collect()
    }

    fn left_over_count(&self) -> i64 {
        self.left_over().iter().map(|rooms| rooms.room_count).sum()
    }

    fn unpriced_count(&self) -> i64 {
        self.group.nights.iter().map(|night| night.unpriced_count).sum()
    }

    fn open_members(&self) -> Vec<&RequirementOut> {
        self.members.iter().filter(|member| member.status == RequirementStatus::Pending).collect()
    }

    /// A group's candidates are those of a member who stays that night.
    fn member_staying(&self, night: &NightOut) -> Option<&RequirementOut> {
        self.members.iter().find(|member| own_night(member, night).is_some_and(|own| !own.city.is_empty()))
    }

    /// A line for each night.
    fn cities(&self) -> String {
        self.group.nights.iter().map(|night| night.city.as_str()).collect::<Vec<_>>().join("\n")
    }
}

fn own_night<'a>(member: &'a RequirementOut, night: &NightOut) -> Option<&'a NightOut> {
    member.nights.iter().find(|own| own.stay_date == night.stay_date)
}

#[derive(Deserialize, Fields!)]
struct OfMember {
    #[serde(rename = "member")]
    requirement_id: Id,
}

#[derive(Template, Body!)]
#[template(path = "house/groups/plan.html")]
struct Plan {
    view: View,
    detail: GroupDetailOut,
    night: NightOut,
    offers: Vec<CandidateOut>,
}

async fn plan(visit: Visit) -> Reply<Plan> {
    let DayAsked { day } = visit.url()?;
    let reads =
        [read("house.read_group", visit.url::<OfGroup>()?), read("house.list_candidates", visit.url::<OfMember>()?)];
    let (view, (detail, nights)): (_, (GroupDetailOut, Vec<CandidateNightOut>)) = visit.read(reads).await?;
    let night = detail.group.nights.numbered(day)?;
    let offers = nights.into_iter().filter(|own| own.stay_date == night.stay_date).flat_map(|own| own.candidates);
    Ok(Plan { view, offers: offers.collect(), detail, night })
}

/// The night's open inquiries about one candidate.
struct Asked<'a>(Vec<&'a GroupRoomsOut>);

impl Plan {
    fn rows_on(&self, night: &NightOut) -> Vec<&GroupRoomsOut> {
        self.detail.rows_on(night)
    }

    /// The rooms that a new plan counts as had.
    fn kept(&self) -> Vec<&GroupRoomsOut> {
        self.rows_on(&self.night).into_iter().filter(|rooms| rooms.secured_count > 0).collect()
    }

    fn missing(&self) -> i64 {
        let secured: i64 = self.kept().iter().map(|rooms| rooms.secured_count).sum();
        (i64::from(self.night.room_count) - secured).max(0)
    }

    fn has_secured_rooms(&self) -> bool {
        self.detail.rooms.iter().any(|rooms| rooms.secured_count > 0)
    }

    fn asking(&self) -> Vec<&GroupRoomsOut> {
        let is_open = |rooms: &&GroupRoomsOut| rooms.secured_count == rooms.confirmed_count;
        self.detail.confirmable_on(&self.night).into_iter().filter(is_open).collect()
    }

    fn asked_about(&self, offer: &CandidateOut) -> Asked<'_> {
        Asked(self.asking().into_iter().filter(|rooms| rooms.room_type_id == offer.room_type_id).collect())
    }

    /// Where other orders are asking for the night, the open ones that have no room for it at all: late joiners.
    fn joiners(&self) -> Vec<Id> {
        let lacks_room = |own: &NightOut| own.arrange == Arrange::Pending && own.room_count > 0;
        let open = self.detail.open_members().into_iter().filter(|_| self.night.inquiring_count > 0);
        let unplaced = open.filter(|member| own_night(member, &self.night).is_some_and(lacks_room));
        unplaced.map(|member| member.requirement_id).collect()
    }
}

impl Asked<'_> {
    fn first(&self) -> Option<&GroupRoomsOut> {
        self.0.first().copied()
    }

    fn room_count(&self) -> i64 {
        self.0.iter().map(|rooms| rooms.room_count - rooms.confirmed_count).sum()
    }

    fn takes_stock(&self) -> bool {
        self.0.iter().any(|rooms| rooms.deduct_inventory)
    }

    /// A top-up's confirmed rooms are taken to be the ones that have its stock.
    fn partial_allotment(&self) -> Option<i64> {
        let taken = self.0.iter().map(|rooms| (rooms.allotment_count - rooms.confirmed_count).max(0)).sum();
        partial_allotment(taken, self.room_count())
    }

    fn price(&self) -> Option<Money> {
        self.first()?.settlement_price
    }

    fn has_several_prices(&self) -> bool {
        let priced = self.0.iter().copied().filter(|rooms| rooms.settlement_price.is_some());
        distinct(priced, |rooms| rooms.settlement_price).len() > 1
    }

    fn orders(&self) -> Vec<Values> {
        self.0.iter().map(|rooms| Values::default().and("requirementIds", &rooms.requirement_ids)).collect()
    }
}
