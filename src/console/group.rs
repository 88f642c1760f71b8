//! One group's pages.

use super::data::Data;
use super::frame::Frame;
use super::page::{LINKS_ARE_LOCAL, Page, template};
use super::view::View;

const GROUP: &str = "house.read_group(actor, $groupId::bigint)";

pub fn pages() -> Vec<Page> {
    vec![
        Page::staff("/groups/{groupId}", "house.read_group", "团期|Group", template!("desk/group.html"))
            .read("group", GROUP)
            .read("linksAreLocal", LINKS_ARE_LOCAL)
            .under("/groups")
            .with("desk.css")
            .with("workbench.js")
            .with("preview.js"),
        // A group's candidates are those of a member who stays that night.
        Page::staff(
            "/groups/{groupId}/days/{day}",
            "house.plan_group",
            "选酒店|Hotels",
            template!("desk/group/plan.html"),
        )
        .read("group", GROUP)
        .read("candidates", "house.list_candidates(actor, $member::bigint)")
        .frame(Frame::Fragment),
    ]
}

impl View {
    /// Where other orders are asking for a night, the open ones that have no room for it at all: a late joiner.
    pub(super) fn unplaced_members<'a>(&self, group: &'a Data, night: &Data) -> Vec<&'a Data> {
        let is_unplaced = |member: &&Data| {
            let own = member["nights"].find("stayDate", &night["stayDate"]);
            member["status"].is("PENDING") && own["arrange"].is("pending") && !own["roomCount"].is(0)
        };
        group["members"].into_iter().filter(is_unplaced).filter(|_| !night["inquiringCount"].is(0)).collect()
    }
}
