//! Hotels, their calendar, and imports.

use super::frame::Frame;
use super::page::{Page, template};

const SECTION: &str = "资源|Stock";

pub fn pages() -> Vec<Page> {
    let import = |path, operation, title| {
        Page::staff(path, operation, title, template!("hotels/import.html")).with("preview.js")
    };
    vec![
        Page::staff("/hotels", "stock.list_hotels", "酒店与房态|Hotels", template!("hotels/list.html"))
            .read("hotels", "stock.list_hotels(actor, $keyword, $city, $page::integer, 50)")
            .menu(SECTION, "hotel"),
        Page::staff("/hotels/{hotelId}", "stock.read_hotel_calendar", "房态|Calendar", template!("hotels/hotel.html"))
            .read("hotel", "stock.read_hotel(actor, $hotelId::bigint)")
            .read(
                "rooms",
                "stock.read_hotel_calendar(actor, $hotelId::bigint,
                   coalesce($from::date, core.today()), coalesce($from::date, core.today()) + 20)",
            )
            .under("/hotels")
            .with("calendar.css")
            .with("calendar.js"),
        Page::staff(
            "/room-types/{roomTypeId}/{date}",
            "stock.list_holds",
            "占用|Holds",
            template!("hotels/night.html"),
        )
        .read("nights", "stock.read_calendar(actor, $roomTypeId::bigint, $date::date, $date::date)")
        .read("holds", "stock.list_holds(actor, $roomTypeId::bigint, $date::date, 1, 200)")
        .frame(Frame::Fragment),
        import("/hotels/import", "stock.import_rates", "导入价格|Import rates")
            .read("kind", "'rates'")
            .read("route", "'/v3/admin/resource/import/rates'")
            .menu(SECTION, "upload"),
        import("/orders/import", "house.import_orders", "导入订单|Import orders")
            .read("kind", "'orders'")
            .read("route", "'/v3/admin/order/import/orders'")
            .under("/search"),
        import("/rooming/import", "house.import_rooming", "导入分房名单|Import rooming lists")
            .read("route", "'/v3/admin/order/import/rooming-lists'")
            .under("/search"),
    ]
}
