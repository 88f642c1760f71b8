//! One group's pages.

use super::frame::Frame;
use super::page::{Page, template};

const GROUP: &str = "house.read_group(actor, $groupId::bigint)";

pub fn pages() -> Vec<Page> {
    vec![
        Page::staff("/groups/{groupId}", "house.read_group", "团期|Group", template!("desk/group.html"))
            .read("group", GROUP)
            .read(
                "rooms",
                r#"jsonb_agg(summed) from (
                   select "stayDate", "hotelName", "roomTypeName", status, reply, sum("roomCount") as "roomCount"
                   from jsonb_path_query(house.read_group(actor, $groupId::bigint), '$.members[*].requirementId') id,
                     jsonb_to_recordset(house.read_requirement(actor, id::bigint) -> 'assignments') as (
                       "stayDate" date, "hotelName" text, "roomTypeName" text, status text, reply text,
                       "roomCount" integer, "readOnly" boolean)
                   where not "readOnly" group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5) summed"#,
            )
            .under("/groups")
            .with("desk.css")
            .with("workbench.js")
            .with("preview.js"),
        // A group's candidates are those of a member who stays that night.
        Page::staff(
            "/groups/{groupId}/days/{day}",
            "house.plan_group",
            "选酒店|Hotels",
            template!("desk/group_plan.html"),
        )
        .read("group", GROUP)
        .read("candidates", "house.list_candidates(actor, $member::bigint)")
        .frame(Frame::Fragment),
    ]
}
