//! A retired hotel or room type.

use serde_json::json;

use super::{HOTELS, on_request};
use crate::house::support::{Group, assert_names, pick};
use crate::support::desk::{DOUBLE, Desk, INN, TWIN};

#[tokio::test]
async fn a_retired_hotel_keeps_its_bookings_and_takes_no_more() {
    let desk = Desk::start().await;
    let (booked, group) = (desk.claimed().await, Group::claimed(&desk, 1).await);
    let rows = booked.place(&[TWIN.on(1, 2), TWIN.on(2, 2), INN.on(3, 2)]).await;
    desk.edit_hotel(TWIN, json!({"active": false})).await.ok();

    assert_names(&booked.submit(&[on_request(DOUBLE, 3)]).await.refused(809201), &["云杉酒店"]);
    booked.edit_row(rows[0], json!({"roomCount": 3})).await.refused(809201);
    booked.move_row(rows[0], TWIN.on(3, 2)).await.refused(809201);
    booked.move_row(rows[2], TWIN.on(3, 2)).await.refused(809201);
    group.plan(&desk.owner, TWIN, 1..=1).await.refused(809201);
    assert_eq!(booked.candidates("hotelName").await, json!([["雪松客栈"], ["雪松客栈"]]));
    assert_eq!(desk.hotels_found("city=丽江&active=true").await, json!([["雪松客栈"]]));
    assert_eq!(desk.hotels_found("city=丽江").await, json!([["云杉酒店"], ["雪松客栈"]]));

    booked.place(&[TWIN.on(1, 2), TWIN.on(2, 1)]).await;
    booked.confirm_all().await;
    assert_eq!(desk.held(TWIN).await, [2, 1, 0]);
    desk.edit_hotel(TWIN, json!({"active": true})).await.ok();
    group.plan(&desk.owner, TWIN, 1..=1).await.ok();
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_retired_room_type_leaves_its_hotels_others_in_use() {
    let desk = Desk::start().await;
    let order = desk.claimed().await;
    desk.edit_room_type(TWIN, json!({"active": false})).await.ok();
    assert_names(&order.submit(&[TWIN.on(1, 2)]).await.refused(809202), &["云杉酒店", "标间"]);
    order.place(&[DOUBLE.on(1, 2)]).await;
    assert_eq!(order.candidates("roomTypeId").await, json!([["3"], ["4"], ["2"]]));
    let in_use = desk.owner.get(&format!("{HOTELS}/1/room-types?active=true")).await.ok();
    assert_eq!((pick(&in_use, "name"), &in_use["total"]), (json!([["大床房"]]), &json!(1)));
}
