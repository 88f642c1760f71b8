//! The size of a party, and the fields of its guests.

use serde_json::{Value, json};

use crate::house::support::fields_of;
use crate::support::desk::{Desk, TWIN};

#[tokio::test]
async fn a_party_keeps_its_size_until_its_names_are_known_or_another_is_given() {
    let desk = Desk::start().await;
    let requirement = desk.enter(json!({"guests": 6})).await.by(&desk.entry);
    let save = |named: usize, count: Value| {
        let guests =
            (0..named).map(|n| json!({"name": format!("客{n}")})).chain([json!({"name": "导", "kind": "GUIDE"})]);
        desk.entry.put(&requirement.path("/rooming"), json!({"guests": guests.collect::<Value>(), "guestCount": count}))
    };
    for (named, count, expected) in [
        (1, json!(null), [6, 5]),
        (1, json!(4), [4, 3]),
        (5, json!(4), [5, 0]),
        (3, json!(null), [3, 0]),
        (2, json!(3), [3, 1]),
    ] {
        assert_eq!(save(named, count).await.ok()["changed"], true);
        assert_eq!(fields_of(&requirement.get("/rooming").await.ok(), "guestCount unnamedCount"), json!(expected));
    }
    for count in [1, -1, 1001] {
        save(2, json!(count)).await.refused_for("guestCount");
    }
    requirement.import_guest("甲").await.await.ok();
    assert_eq!(requirement.read().await["guestCount"], 3);
}

#[tokio::test]
async fn a_new_order_keeps_every_field_of_a_guest() {
    let desk = Desk::start().await;
    let guests = json!([{
        "name": "童", "kind": "CHILD", "needsBed": false, "gender": "FEMALE", "phone": "10000000001",
        "idNumber": "E1234567", "family": "甲家", "room": "1", "roomCategory": "大床", "remark": "六岁",
        "nights": [{"dayNumber": 2, "room": "2", "roomTypeId": TWIN.room_type.to_string()}]
    }]);
    let requirement = desk.enter(json!({"guests": guests})).await;
    assert_eq!(requirement.get("/rooming").await.ok()["guests"], guests);
}
