//! A town's other names and neighbours.

use serde_json::{Value, json};

use super::{HOTELS, TOWNS};
use crate::house::support::{Group, O, assert_names, nights, pick};
use crate::sheets::files::{RATE_HEADER, RATES, upload};
use crate::support::desk::{Desk, INN, TWIN};

/// Its only order has three nights in that city.
async fn group_in(desk: &Desk, city: &str) -> Group {
    let mut group = Group::create(desk, 0).await;
    group.members.push(desk.enter(json!({"departureCode": group.code, "nights": nights(&[city; 3], 2)})).await);
    group.post(&desk.entry, "/form", Value::Null).await.ok();
    group.post(&desk.owner, "/claim", Value::Null).await.ok();
    group
}

#[tokio::test]
async fn whatever_matches_a_town_goes_by_its_other_names() {
    let desk = Desk::start().await;
    let order = desk.enter(json!({"nights": nights(&["大研"; 3], 2)})).await;
    order.claim().await.ok();
    order.book(TWIN).await;
    assert_eq!(order.candidates("hotelName").await, json!([]));
    order.finalize().await.refused(809026);

    desk.owner.post(TOWNS, json!({"name": "丽江", "otherNames": ["大研", "Lijiang"]})).await.ok();
    assert_eq!(order.candidates("city").await, json!(vec![["丽江"]; 4]));
    assert_eq!(order.read().await["doubts"], json!([]));
    assert_eq!(desk.hotels_found("city=lijiang").await, json!([["云杉酒店"], ["雪松客栈"]]));
    assert_eq!(desk.owner.get(&format!("{O}/hotel-requirements?city=丽江")).await.ok()["total"], 1);
    let revised = order.by(&desk.entry).revise(&desk.date(1), &["Lijiang"; 3]).await.ok();
    assert_eq!(pick(&revised["kept"], "dayNumber"), json!([[1], [2], [3]]));
    group_in(&desk, "大研").await.plan(&desk.owner, TWIN, 1..=3).await.ok();

    desk.owner.post(HOTELS, json!({"name": "云杉酒店", "city": "大研", "settleType": "sign"})).await.refused(809013);
    let day = desk.date(1);
    upload(&desk.owner, RATES, format!("{RATE_HEADER}\n云杉酒店,大研,标间,{day},{day},7,,")).await.ok();
    assert_eq!(desk.calendar(TWIN).await[0]["total"], 7);
}

#[tokio::test]
async fn neighbours_serve_a_town_only_while_it_has_no_hotel() {
    let desk = Desk::start().await;
    desk.owner.post(TOWNS, json!({"name": "束河", "neighbours": ["丽江"]})).await.ok();
    let group = group_in(&desk, "束河").await;
    let member = &group.members[0];
    assert_eq!(member.candidates("city").await, json!(vec![["丽江"]; 4]));
    group.plan(&desk.owner, INN, 1..=1).await.ok();

    let own = desk.add_hotel("示例小院", "束河", json!({})).await;
    assert_eq!(member.candidates("city").await, json!([["束河"]]));
    group.plan(&desk.owner, INN, 2..=2).await.refused(809047);
    desk.edit_hotel(own, json!({"active": false})).await.ok();
    assert_eq!(member.candidates("city").await, json!(vec![["丽江"]; 4]));
}

#[tokio::test]
async fn a_name_belongs_to_one_town_and_an_edit_rests_on_what_was_seen() {
    let desk = Desk::start().await;
    let listed = async || -> Value { desk.owner.get(TOWNS).await.ok() };
    let (first, second) = (format!("{TOWNS}/1"), format!("{TOWNS}/2"));
    desk.owner
        .post(TOWNS, json!({"name": "西双版纳", "otherNames": ["版纳", "版纳市"], "neighbours": ["普洱"]}))
        .await
        .ok();
    let seen = listed().await;
    assert_eq!(pick(&seen, "name otherNames neighbours"), json!([["西双版纳", ["版纳"], ["普洱"]], ["普洱", [], []]]));
    assert_names(&desk.owner.post(TOWNS, json!({"name": "版纳"})).await.refused(809210), &["西双版纳"]);
    desk.owner.put(&second, json!({"otherNames": ["版纳"]})).await.refused(809210);
    desk.owner.put(&first, json!({"neighbours": ["版纳"]})).await.refused(809211);

    desk.colleague.delete(&second).await.ok();
    let version = &seen["records"][0]["version"];
    desk.owner.put(&first, json!({"neighbours": ["普洱", "临沧"], "version": version})).await.refused(100003);
    desk.owner.put(&first, json!({"otherNames": ["景洪"], "version": version})).await.ok();
    assert_eq!(pick(&listed().await, "name otherNames neighbours"), json!([["西双版纳", ["景洪"], []]]));
}
