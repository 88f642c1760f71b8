//! Rooming lists.

use serde_json::{Value, json};

use crate::house::support::{O, pick};
use crate::support::desk::{DOUBLE, Desk, INN, TWIN, with};

fn party() -> Value {
    json!([
        {"name": "甲", "room": "1", "family": "甲家", "phone": "10000001234", "idNumber": "00000000000000567X"},
        {"name": "童", "room": "1", "family": "甲家", "kind": "CHILD", "needsBed": false},
        {"name": "乙", "room": "2", "roomCategory": "大床", "phone": "123"},
        {"name": "导", "kind": "GUIDE", "room": "司陪", "nights": [
            {"dayNumber": 2}, {"dayNumber": 3, "room": "司陪", "roomTypeId": TWIN.room_type}
        ]},
        {"name": "丙"}
    ])
}

#[tokio::test]
async fn rooms_fill_each_nights_bookings_by_pin_then_wish_then_order() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let double = with(DOUBLE.on(1, 1), json!({"roomCategory": "大床"}));
    requirement.place(&[double, TWIN.on(1, 1), TWIN.on(2, 4), TWIN.on(3, 1), INN.on(3, 2)]).await;
    requirement.confirm_all().await;
    assert_eq!(requirement.save_rooming(party()).await.ok()["changed"], true);

    let rooming = requirement.get("/rooming").await.ok();
    let night = |day: usize| pick(&rooming["nights"][day - 1]["rooms"], "guests hotelName roomTypeName");
    assert_eq!(
        night(1),
        json!([[["甲", "童"], "云杉酒店", "标间"], [["乙"], "云杉酒店", "大床房"], [["导"], null, null]])
    );
    assert_eq!(night(2), json!([[["甲", "童"], "云杉酒店", "标间"], [["乙"], "云杉酒店", "标间"]]));
    assert_eq!(
        night(3),
        json!([[["甲", "童"], "雪松客栈", "标间"], [["乙"], "雪松客栈", "标间"], [["导"], "云杉酒店", "标间"]])
    );
    assert_eq!(rooming["nights"][0]["unroomed"], json!(["丙"]));
    assert_eq!(requirement.read().await["guestCount"], 4, "the guide is no guest");

    let for_hotel = format!("{O}/hotels/1/rooming?from={0}&to={0}", desk.date(2));
    let rooms = &desk.owner.get(&for_hotel).await.ok()["rooms"];
    assert_eq!(pick(rooms, "room roomCount"), json!([["1", 1], ["2", 1], [null, 2]]));
    assert_eq!(pick(&rooms[2]["guests"], "name"), json!([["丙"]]));
    assert_eq!(pick(&rooms[0]["guests"], "name needsBed"), json!([["甲", true], ["童", false]]));

    let before = desk.fingerprint().await;
    for same in [party(), rooming["guests"].clone()] {
        assert_eq!(requirement.by(&desk.entry).save_rooming(same).await.ok()["changed"], false);
    }
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn numbers_are_masked_for_roles_that_do_not_need_them_and_a_masked_list_is_not_taken_back() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.book(TWIN).await;
    requirement.save_rooming(party()).await.ok();
    let for_hotel = format!("{O}/hotels/1/rooming?from={0}&to={0}", desk.date(1));

    for (username, sees) in
        [("coordinator2", true), ("entry", true), ("admin", true), ("lead", false), ("finance", false)]
    {
        let caller = desk.user(username).await;
        let expected = if sees {
            json!(["10000001234", "00000000000000567X"])
        } else {
            json!(["*******1234", "**************567X"])
        };
        let guests = requirement.by(&caller).get("/rooming").await.ok()["guests"].take();
        assert_eq!(pick(&guests, "phone idNumber")[0], expected, "{username}");
        assert_eq!(guests[2]["phone"], if sees { "123" } else { "**3" });
        assert_eq!(pick(&caller.get(&for_hotel).await.ok()["rooms"][0]["guests"], "phone idNumber")[0], expected);
        if !sees {
            requirement.save_rooming(guests).await.refused_for("guests[0].phone");
        }
    }
    assert_eq!(requirement.by(&desk.user("lead").await).read().await["guests"][0]["phone"], "*******1234");
    assert_eq!(desk.sql.count("core.audit where detail::text ~ '567X|10000001234'").await, 0);

    for (guest, field) in [
        (json!({"name": " "}), "guests[0].name"),
        (json!({"name": "甲", "needsBed": false}), "guests[0].needsBed"),
        (json!({"name": "甲", "kind": "PET"}), "guests[0].kind"),
        (json!({"name": "甲", "nights": [{"dayNumber": 4}]}), "guests[0].nights[0].dayNumber"),
        (json!({"name": "甲", "nights": [{"dayNumber": 1}, {"dayNumber": 1}]}), "guests[0].nights.dayNumber"),
    ] {
        requirement.save_rooming(json!([guest])).await.refused_for(field);
    }
    requirement.by(&desk.colleague).save_rooming(json!([])).await.refused(808110);
}
