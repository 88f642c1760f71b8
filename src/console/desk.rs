//! The room desk.

use askama::Template;
use askama::filters::Safe;

use super::data::Data;
use super::frame::Frame;
use super::page::{LINKS_ARE_LOCAL, Page, Render, template};
use super::view::View;

const SECTION: &str = "房务|Room desk";
const REQUIREMENT: &str = "house.read_requirement(actor, $requirementId::bigint)";
const ROOMING: &str = "house.read_rooming(actor, $requirementId::bigint)";
const CHOSEN_HOTEL: &str = "stock.read_hotel(actor, $hotelId::bigint) where $hotelId is not null";

pub fn pages() -> Vec<Page> {
    [lists(), overviews(), of_one_order(), super::group::pages(), with_hotels()].into_iter().flatten().collect()
}

fn lists() -> Vec<Page> {
    let orders: Render = template!("desk/orders.html");
    vec![
        Page::staff("/today", "house.list_todos", "今日待办|Today", template!("desk/today.html"))
            .read(
                "todos",
                "house.list_todos(actor, coalesce($scope, case actor_role when 'HOUSE_COORDINATOR' then 'mine'
                   else 'all' end), $kind, $page::integer, 50)",
            )
            .menu(SECTION, "sun"),
        Page::staff("/pool", "house.claim", "待认领|Pool", orders)
            .read("scope", "'pool'")
            .read(
                "orders",
                "house.list_requirements(actor, 'pool', null, $keyword, $city, null, $from::date, $to::date,
                   p_page => $page::integer, p_page_size => 50)",
            )
            .read("groups", "house.list_groups(actor, 'pool', p_page_size => 1)")
            .menu(SECTION, "inbox"),
        Page::staff("/mine", "house.claim", "我的订单|My orders", orders)
            .read("scope", "'mine'")
            .read(
                "orders",
                "house.list_requirements(actor, 'mine', nullif(coalesce($status, 'IN_HAND'), 'any'), $keyword, $city,
                   null, $from::date, $to::date, p_page => $page::integer, p_page_size => 50)",
            )
            .menu(SECTION, "bed"),
        Page::staff("/search", "house.list_requirements", "全部订单|All orders", orders)
            .read("scope", "'all'")
            // A search looks at every date; the bare list starts with those who have yet to arrive.
            // A group's order is PENDING too, but is not in the pool.
            .read(
                "orders",
                "house.list_requirements(actor, case $status when 'PENDING' then 'pool' else 'all' end,
                   case $status when 'PROCESSING' then 'IN_HAND' else $status end, $keyword, $city, $claimerId::bigint,
                   coalesce($from::date, case when num_nonnulls($keyword, $status, $to, $stayDate) = 0
                     then core.today() end),
                   $to::date, $hotelId::bigint, $stayDate::date, $page::integer, 50)",
            )
            .read("rejected", "house.list_requirements(actor, 'all', 'REJECTED', p_page_size => 1) -> 'total'")
            .read("coordinators", "house.list_coordinators(actor)")
            .read("hotel", CHOSEN_HOTEL)
            .menu(SECTION, "search"),
        Page::staff("/groups", "house.list_groups", "团期|Groups", template!("desk/groups.html"))
            .read(
                "groups",
                "house.list_groups(actor, $scope, $status, $keyword,
                   coalesce($from::date, case when num_nonnulls($keyword, $status, $to, $scope) = 0
                     then core.today() end),
                   $to::date, $page::integer, 50)",
            )
            .menu(SECTION, "group"),
    ]
}

fn overviews() -> Vec<Page> {
    vec![
        Page::staff("/short", "house.list_short_nights", "缺房与多订|Short and surplus", template!("desk/short.html"))
            .read("nights", "house.list_short_nights(actor, coalesce($scope, 'all'), $to::date, $page::integer, 50)")
            .menu(SECTION, "question"),
        Page::staff("/surplus", "house.list_surplus_rooms", "多订的房|Surplus", template!("desk/surplus.html"))
            .read("rooms", "house.list_surplus_rooms(actor, coalesce($scope, 'all'), $page::integer, 50)")
            .under("/short"),
        Page::staff("/board", "house.read_board", "房务看板|Board", template!("desk/board.html"))
            .read("board", "house.read_board(actor)")
            .menu(SECTION, "board"),
        Page::staff("/statements", "house.list_statements", "酒店对账|Statements", template!("desk/statements.html"))
            .read("statements", "house.list_statements(actor, $month, null, $settleType, $page::integer, 50)")
            .menu(SECTION, "receipt"),
        Page::staff(
            "/statements/{hotelId}",
            "house.read_statement",
            "对账单|Statement",
            template!("desk/statement.html"),
        )
        .read("statement", "house.read_statement(actor, $hotelId::bigint, $month, $settleType)")
        .under("/statements"),
        Page::staff("/tasks", "house.list_tasks", "通知酒店|Tell the hotel", template!("desk/tasks.html"))
            .read(
                "tasks",
                "house.list_tasks(actor, coalesce($scope, 'all'), coalesce($status, 'OPEN'), $hotelId::bigint,
                   $requirementId::bigint, $page::integer, 50)",
            )
            .read("hotel", CHOSEN_HOTEL)
            .menu(SECTION, "bell"),
    ]
}

fn of_one_order() -> Vec<Page> {
    let page = |path, operation, title, render| {
        Page::staff(path, operation, title, render).read("order", REQUIREMENT).under("/search").with("desk.css")
    };
    let order_form: Render = template!("desk/order_form.html");
    vec![
        page("/requirements/{requirementId}", "house.read_requirement", "配房|Rooms", template!("desk/workbench.html"))
            .read("linksAreLocal", LINKS_ARE_LOCAL)
            .with("workbench.js"),
        page("/requirements/{requirementId}/days/{day}", "house.submit", "选酒店|Hotels", template!("desk/plan.html"))
            .read("candidates", "house.list_candidates(actor, $requirementId::bigint, $day::integer) -> 0")
            .frame(Frame::Fragment),
        page(
            "/requirements/{requirementId}/rooming",
            "house.read_rooming",
            "分房|Rooming",
            template!("desk/rooming.html"),
        )
        .read("rooming", ROOMING)
        .read("replaced", "house.list_replaced_rooming(actor, $requirementId::bigint, $page::integer, 5)"),
        page(
            "/requirements/{requirementId}/receipts",
            "house.list_receipts",
            "凭证|Receipts",
            template!("desk/receipts.html"),
        )
        .read("receipts", "house.list_receipts(actor, $requirementId::bigint)")
        .read("rooming", ROOMING),
        page(
            "/requirements/{requirementId}/history",
            "house.list_history",
            "历史|History",
            template!("desk/history.html"),
        )
        .read("history", "house.list_history(actor, $requirementId::bigint, $page::integer, 50)"),
        page("/requirements/{requirementId}/revise", "house.revise_order", "修改行程|Revise", order_form)
            .with("order.js")
            .with("preview.js"),
        Page::staff("/orders/new", "house.create_order", "录入订单|New order", order_form)
            .under("/search")
            .with("desk.css")
            .with("order.js"),
        Page::staff(
            "/requirements/{requirementId}/voucher",
            "house.read_voucher",
            "住宿确认单|Voucher",
            template!("desk/voucher.html"),
        )
        .read("voucher", "house.read_voucher(actor, $requirementId::bigint)")
        .frame(Frame::Print),
    ]
}

fn with_hotels() -> Vec<Page> {
    let booking_form = |path, operation, read| {
        let page = Page::staff(path, operation, "订房单|Booking form", template!("desk/booking_form.html"));
        page.read("form", read).frame(Frame::Print)
    };
    vec![
        Page::staff("/inquiries/{inquiryId}", "house.record_reply", "回复|Reply", template!("desk/reply.html"))
            .read("request", "house.read_inquiry(actor, $inquiryId::bigint)")
            .frame(Frame::Fragment),
        Page::open("/hotel/{token}", "询房|Room request", template!("desk/hotel_reply.html"))
            .read("request", "house.read_inquiry_link($token)"),
        booking_form(
            "/requirements/{requirementId}/booking-form",
            "house.read_booking_form",
            "house.read_booking_form(actor, $requirementId::bigint, $hotelId::bigint)",
        ),
        booking_form(
            "/groups/{groupId}/booking-form",
            "house.read_group_booking_form",
            "house.read_group_booking_form(actor, $groupId::bigint, $hotelId::bigint)",
        ),
        Page::staff(
            "/hotels/{hotelId}/guests",
            "house.read_hotel_rooming",
            "入住名单|Guests",
            template!("desk/guests.html"),
        )
        .read(
            "rooming",
            "house.read_hotel_rooming(actor, $hotelId::bigint, coalesce($from::date, core.today()),
                   coalesce($to::date, coalesce($from::date, core.today()) + 6))",
        )
        .under("/hotels"),
    ]
}

#[derive(Template)]
#[template(path = "desk/strip.html")]
struct Strip<'a> {
    view: &'a View,
    nights: &'a Data,
}

impl View {
    /// An order's nights at a glance: a mark and a colour for each.
    pub(super) fn strip(&self, nights: &Data) -> askama::Result<Safe<String>> {
        Strip { view: self, nights }.render().map(Safe)
    }

    /// A night's `arrange`, told apart where it needs no room, or has too few confirmed.
    pub(super) fn progress(&self, night: &Data) -> Data {
        Data::Text(match night["arrange"].text() {
            _ if night["needed"].is(false) => "over".into(),
            "pending" if night["roomCount"].is(0) => "free".into(),
            "confirmed" if night["confirmedCount"] < night["roomCount"] => "short".into(),
            arrange => arrange.into(),
        })
    }

    /// Finance may read an order's rooming list, but not its workbench.
    fn order_address(&self, record: &Data) -> String {
        let tab = if self.may("house.read_requirement") { "" } else { "/rooming" };
        format!("/requirements/{}{tab}", record["requirementId"])
    }

    pub(super) fn member_staying<'a>(&self, group: &'a Data, night: &Data) -> Option<&'a Data> {
        let stays = |member: &&Data| !member["nights"].find("stayDate", &night["stayDate"])["city"].text().is_empty();
        group["members"].into_iter().find(stays)
    }

    /// `丽江 → 大理`
    fn route(&self, nights: &Data) -> String {
        let mut cities: Vec<&str> = nights.into_iter().map(|night| night["city"].text()).collect();
        cities.retain(|city| !city.is_empty());
        cities.dedup();
        cities.join(" → ")
    }
}
