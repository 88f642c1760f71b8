//! Everyone who will sleep there is on the hotel's list.

use serde_json::{Value, json};

use crate::house::support::{O, fields_of, pick};
use crate::sheets::files::{download, sheets_in};
use crate::support::Caller;
use crate::support::desk::{Desk, INN, Requirement, Room, TWIN};

async fn confirmed(desk: &Desk, guests: Value, items: &[Value]) -> Requirement {
    let requirement = desk.enter(json!({"orderNo": "R-1", "guests": guests})).await;
    requirement.claim().await.ok();
    requirement.place(items).await;
    requirement.confirm(1).await.ok();
    requirement
}

/// Each record's room, count, unnamed guests, whether the hotel is undecided, and names.
async fn list(caller: &Caller, room: Room, date: &str) -> Value {
    let rooming = caller.get(&format!("{O}/hotels/{}/rooming?from={date}&to={date}", room.hotel)).await.ok();
    let record = |record: &Value| {
        let mut fields = fields_of(record, "room roomCount unnamedCount hotelUndecided");
        fields.as_array_mut().unwrap().extend(record["guests"].as_array().unwrap().iter().map(|g| g["name"].clone()));
        fields
    };
    rooming["rooms"].as_array().unwrap().iter().map(record).collect()
}

/// Its rows, from the room type on.
async fn workbook(caller: &Caller, date: &str) -> Vec<String> {
    let path = format!("{O}/export/rooming-list?hotelId=1&from={date}&to={date}");
    let rows = sheets_in(&download(caller, &path).await).remove(0).1;
    rows[1..].iter().map(|row| row.splitn(6, '|').last().unwrap().into()).collect()
}

#[tokio::test]
async fn guests_with_no_name_no_label_or_no_confirmed_room_are_listed() {
    let desk = Desk::start().await;
    let (requirement, date) = (confirmed(&desk, json!(6), &[TWIN.on(1, 2)]).await, desk.date(1));
    assert_eq!(list(&desk.owner, TWIN, &date).await, json!([[null, 2, 6, false]]));
    assert_eq!(workbook(&desk.owner, &date).await, ["标间|2||||||||本单有 6 位客人还没有姓名"]);

    requirement.save_rooming(json!([{"name": "甲"}, {"name": "乙"}])).await.ok();
    assert_eq!(list(&desk.owner, TWIN, &date).await, json!([[null, 2, 4, false, "甲", "乙"]]));

    let guests = json!([
        {"name": "甲", "room": "1"}, {"name": "乙", "room": "2"}, {"name": "丙", "room": "3"}, {"name": "丁"},
        {"name": "戊", "nights": [{"dayNumber": 1}]}
    ]);
    requirement.save_rooming(guests).await.ok();
    assert_eq!(
        list(&desk.owner, TWIN, &date).await,
        json!([
            ["1", 1, 0, false, "甲"],
            ["2", 1, 0, false, "乙"],
            ["3", 0, 0, false, "丙"],
            [null, 0, 1, false, "丁"]
        ])
    );
    assert_eq!(
        workbook(&desk.owner, &date).await[2..],
        ["标间|0|3|丙|成人||是|||超出已确认的间数", "标间|0||丁|成人||是|||未分房;本单有 1 位客人还没有姓名"]
    );
    let form = requirement.get("/booking-form?hotelId=1").await.ok();
    assert_eq!(fields_of(&form, "guests unnamedCount"), json!([["甲", "乙", "丙", "丁"], 1]));
}

#[tokio::test]
async fn a_party_split_over_two_hotels_is_listed_where_it_sleeps_or_may() {
    let desk = Desk::start().await;
    let (requirement, date) = (confirmed(&desk, json!(["甲"]), &[TWIN.on(1, 1), INN.on(1, 1)]).await, desk.date(1));
    let both = async || json!([list(&desk.owner, TWIN, &date).await, list(&desk.owner, INN, &date).await]);
    assert_eq!(both().await, json!([[[null, 1, 0, true, "甲"]], [[null, 1, 0, true, "甲"]]]));

    requirement.save_rooming(json!([{"name": "甲", "room": "1"}, {"name": "乙"}])).await.ok();
    assert_eq!(both().await, json!([[["1", 1, 0, false, "甲"]], [[null, 1, 0, false, "乙"]]]));
    assert_eq!(requirement.get("/booking-form?hotelId=2").await.ok()["guests"], json!(["乙"]));

    let child = json!({"name": "童", "kind": "CHILD", "needsBed": false});
    requirement.save_rooming(json!([{"name": "甲", "room": "1"}, child])).await.ok();
    assert_eq!(both().await[0], json!([["1", 1, 0, false, "甲"], [null, 0, 0, true, "童"]]));

    let pinned = json!({"name": "丁", "nights": [{"dayNumber": 1, "room": "4", "roomTypeId": INN.room_type}]});
    let mut second_pinned = pinned.clone();
    (second_pinned["name"], second_pinned["nights"][0]["room"]) = (json!("戊"), json!("5"));
    let guests = json!([{"name": "甲", "room": "1"}, {"name": "乙", "room": "2"}, pinned, second_pinned]);
    requirement.save_rooming(guests).await.ok();
    assert_eq!(
        both().await,
        json!([
            [["1", 1, 0, false, "甲"], ["2", 0, 0, true, "乙"]],
            [["2", 0, 0, true, "乙"], ["4", 1, 0, false, "丁"], ["5", 0, 0, false, "戊"]]
        ])
    );

    // A hotel that is only being asked may get any of them.
    requirement.place(&[INN.on(2, 2)]).await;
    assert_eq!(requirement.get("/booking-form?hotelId=2").await.ok()["guests"], json!(["甲", "乙", "丁", "戊"]));
}

#[tokio::test]
async fn a_buyer_is_listed_from_confirmation_to_cancellation_even_if_an_earlier_release_sold_the_room() {
    let (desk, date) = (Desk::start().await, "2090-01-10");
    desk.sql.run(include_str!("../sold.sql")).await;
    let order_no: String = desk.sql.value("select order_no from sale.room_order where kind <> 'TEST'").await;
    assert_eq!(list(&desk.owner, TWIN, date).await, json!([]));
    desk.sql.run(&format!("select sale.confirm_order(0, '{order_no}', 'S-1')")).await;
    assert_eq!(
        workbook(&desk.owner, date).await,
        ["标间|2|||成人||是||13700000002|客人未留姓名;本单有 1 位客人还没有姓名"]
    );

    desk.sql.run("select sale.save_member(0, '13700000002', p_name => '示例买家')").await;
    assert_eq!(list(&desk.owner, TWIN, date).await, json!([[null, 2, 1, false, "示例买家"]]));
    let as_released = "drop table house.replaced_list cascade;
        alter table house.sold_night drop guest_name, drop guest_phone, drop guest_count";
    desk.sql
        .run(&format!("begin; {as_released}; {} commit", include_str!("../../../../migrations/V11__guests.sql")))
        .await;
    assert_eq!(list(&desk.owner, TWIN, date).await, json!([[null, 2, 1, false, "示例买家"]]));
    let masked = desk.user("finance").await.get(&format!("{O}/hotels/1/rooming?from={date}&to={date}")).await.ok();
    assert_eq!(pick(&masked["rooms"], "requirementId orderNo confirmationNo"), json!([[null, order_no, "S-1"]]));
    assert_eq!(masked["rooms"][0]["guests"][0]["phone"], "*******0002");

    desk.sql.run(&format!("select sale.cancel_order(0, '{order_no}', '客人取消')")).await;
    assert_eq!(list(&desk.owner, TWIN, date).await, json!([]));
}

#[tokio::test]
async fn a_recounted_row_keeps_its_guests_listed_in_the_rooms_that_were_confirmed() {
    let desk = Desk::start().await;
    let guests = json!([{"name": "甲", "room": "1"}, {"name": "乙", "room": "2"}]);
    let (requirement, date) = (confirmed(&desk, guests, &[TWIN.on(1, 1)]).await, desk.date(1));
    let rooms = |second| json!([["1", 1, 0, false, "甲"], ["2", second, 0, false, "乙"]]);

    let row = requirement.place(&[TWIN.on(1, 2)]).await[0];
    assert_eq!(list(&desk.owner, TWIN, &date).await, rooms(0));
    requirement.confirm(1).await.ok();
    assert_eq!(list(&desk.owner, TWIN, &date).await, rooms(1));
    requirement.edit_row(row, json!({"roomCount": 1})).await.ok();
    assert_eq!(list(&desk.owner, TWIN, &date).await, rooms(0));

    requirement.move_row(row, INN.on(1, 2)).await.ok();
    for room in [TWIN, INN] {
        assert_eq!(list(&desk.owner, room, &date).await, json!([]));
    }
}
