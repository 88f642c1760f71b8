//! Dispatch, and the driver's page.

use super::page::{Page, template};

const SECTION: &str = "车务|Fleet";

pub fn pages() -> Vec<Page> {
    vec![
        Page::staff("/dispatch", "fleet.list_schedule", "排班|Dispatch", template!("fleet/board.html"))
            .read("schedule", "fleet.list_schedule(actor, $from::date, $keyword, $page::integer, 50)")
            .read("waiting", "fleet.list_holds(actor, p_needs_attention => true, p_page_size => 8)")
            .sends_links()
            .with("fleet.css")
            .menu(SECTION, "calendar"),
        Page::staff("/dispatch/holds", "fleet.list_holds", "派单|Holds", template!("fleet/holds.html"))
            .read(
                "holds",
                "fleet.list_holds(actor, coalesce($from::date, least(core.today(), $to::date)), $to::date,
                    $assignmentStatus, $keyword, $needsAttention::boolean, $page::integer, 50)",
            )
            .menu(SECTION, "list"),
        Page::staff("/dispatch/holds/{groupId}", "fleet.read_hold", "派单|Hold", template!("fleet/hold.html"))
            .read("hold", "fleet.read_hold(actor, $groupId::bigint)")
            .read("history", "fleet.list_history(actor, $groupId::bigint, $page::integer, 50)")
            .sends_links()
            .under("/dispatch/holds"),
        Page::staff("/drivers", "fleet.list_drivers", "司机|Drivers", template!("fleet/drivers.html"))
            .read("drivers", "fleet.list_drivers(actor, $keyword, $active::boolean, $page::integer, 50)")
            .menu(SECTION, "person"),
        Page::staff("/vehicles", "fleet.list_vehicles", "车辆|Vehicles", template!("fleet/vehicles.html"))
            .read("vehicles", "fleet.list_vehicles(actor, $keyword, $active::boolean, $page::integer, 50)")
            .menu(SECTION, "car"),
        Page::open("/driver/{token}", "派单确认|Your trip", template!("fleet/driver.html"))
            .read("trip", "fleet.read_link($token)"),
    ]
}
