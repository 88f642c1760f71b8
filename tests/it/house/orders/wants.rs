//! What an order wants, and the routes that it is entered from.

use serde_json::{Value, json};

use crate::house::support::{O, fields_of};
use crate::support::desk::{Desk, Requirement, TWIN, with};
use crate::support::{Answer, id};

fn mix(rooms: &[(&str, i32)]) -> Value {
    rooms.iter().map(|(category, count)| json!({"roomCategory": category, "roomCount": count})).collect()
}

async fn enter(desk: &Desk, fields: Value) -> Answer {
    desk.entry.post(&format!("{O}/orders"), with(desk.order_body(), fields)).await
}

async fn edit(desk: &Desk, requirement: &Requirement, rest: &str, body: Value) -> Answer {
    desk.entry.put(&format!("{O}/orders/{}{rest}", id(&requirement.read().await["orderId"])), body).await
}

async fn wanted(desk: &Desk, order: &Value) -> Vec<Value> {
    let query = "select room_count, grade, budget::integer, request, rooms from house.wanted_night n
        join house.requirement r on r.id = n.requirement_id where r.status <> 'VOIDED' and r.order_id =";
    let nights = desk.sql.rows(&format!("{query} {} order by day_number", id(&order["orderId"]))).await;
    nights
        .iter()
        .map(|night| json!(["room_count", "grade", "budget", "request", "rooms"].map(|key| &night[key])))
        .collect()
}

#[tokio::test]
async fn the_shorthand_is_read_as_people_type_it_or_refused() {
    let desk = Desk::start().await;
    let read =
        async |text: &str| desk.sql.value::<Value>(&format!("select house.parse_rooms('\"{text}\"', 'rooms')")).await;
    for text in ["2标1大", "２标 １大", "2间标间，1间大床房", "两标一大", "1标+1大床+1双床"] {
        assert_eq!(read(text).await, mix(&[("标间", 2), ("大床房", 1)]), "{text}");
    }
    assert_eq!(read("一三人间2单").await, mix(&[("三人间", 1), ("单人间", 2)]));
    for (text, named) in
        [("2大1小", "“小”"), ("标间2", "2标1大"), ("3", "2标1大"), ("0标", "roomCount"), ("十二标", "2标1大")]
    {
        enter(&desk, json!({"rooms": text})).await.refused_for(named);
    }
}

#[tokio::test]
async fn a_night_overrides_its_order_and_the_rooms_must_add_up() {
    let desk = Desk::start().await;
    let nights = json!([{"city": "丽江"}, {"city": "大理", "grade": 5, "rooms": "1大"}, {"roomCount": 0}]);
    let wants = json!({"grade": 4, "budget": 400, "rooms": "2标1大", "request": "高楼层", "sellingPrice": 5200});
    let order = enter(&desk, with(wants.clone(), json!({"nights": nights}))).await.ok();
    let expected = [
        json!([3, 4, 400, "高楼层", mix(&[("标间", 2), ("大床房", 1)])]),
        json!([1, 5, 400, "高楼层", mix(&[("大床房", 1)])]),
        json!([0, 4, 400, "高楼层", null]),
    ];
    assert_eq!(wanted(&desk, &order).await, expected);
    let read = desk.entry.get(&format!("{O}/hotel-requirements/{}", id(&order["requirementId"]))).await.ok();
    assert_eq!(
        (read["sellingPrice"].as_f64(), &read["grade"], &read["nights"][1]["grade"]),
        (Some(5200.0), &json!(4), &json!(5))
    );

    enter(&desk, with(wants, json!({"nights": [{"city": "丽江", "roomCount": 2}]}))).await.refused_for("合计 3 间");
    enter(&desk, json!({"nights": [{"city": "丽江"}]})).await.refused_for("nights[0].roomCount");
    enter(&desk, json!({"nights": [{"city": "丽江", "roomCount": 1, "grade": 6}]}))
        .await
        .refused_for("nights[0].grade");
}

#[tokio::test]
async fn wants_are_edited_with_no_revise_and_not_over_an_unseen_edit() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2)]).await;
    let seen = requirement.read().await;
    let version = &seen["version"];
    edit(&desk, &requirement, "", json!({"grade": 4, "remark": "带老人", "version": version})).await.ok();
    edit(&desk, &requirement, "", json!({"budget": 400, "version": version})).await.ok();
    edit(&desk, &requirement, "/nights/1", json!({"grade": 5, "request": "低楼层", "version": version})).await.ok();
    assert!(
        edit(&desk, &requirement, "", json!({"grade": 3, "version": version})).await.refused(100003).contains("星级")
    );
    edit(&desk, &requirement, "/nights/1", json!({"unset": ["grade"], "version": version})).await.refused(100003);
    edit(&desk, &requirement, "", json!({"rooms": "9标"})).await.refused_for("合计 9 间");
    edit(&desk, &requirement, "", json!({"unset": ["budget"]})).await.ok();

    let now = requirement.read().await;
    assert_eq!(fields_of(&now, "status grade budget remark"), json!(["PROCESSING", 4, null, "带老人"]));
    assert_eq!(now["assignments"][0]["assignmentId"], seen["assignments"][0]["assignmentId"]);
    let inquiry = requirement.ask(TWIN).await.ok();
    assert!(inquiry["text"].as_str().unwrap().contains("要求:低楼层"), "{inquiry}");
    assert_eq!(desk.owner.get(&requirement.path("/booking-form?hotelId=1")).await.ok()["requests"], json!(["低楼层"]));
}

#[tokio::test]
async fn a_revise_keeps_what_each_town_wanted() {
    let desk = Desk::start().await;
    let nights = json!([{"city": "丽江", "roomCount": 2}, {"city": "大理", "grade": 5, "rooms": "2大"}]);
    let order = enter(&desk, json!({"nights": nights, "rooms": "2标"})).await.ok();
    let revise = async |query: &str, rooms: i32| {
        let nights = ["昆明", "丽江", "大理"].map(|city| json!({"city": city, "roomCount": rooms}));
        let path = format!("{O}/orders/{}/revise{query}", id(&order["orderId"]));
        desk.entry.post(&path, json!({"startDate": desk.date(3), "nights": nights})).await
    };
    revise("?preview=true", 3).await.refused_for("第 1 晚需要 3 间");
    revise("", 2).await.ok();
    let twins = json!([2, null, null, null, mix(&[("标间", 2)])]);
    assert_eq!(wanted(&desk, &order).await, [twins.clone(), twins, json!([2, 5, null, null, mix(&[("大床房", 2)])])]);
}

#[tokio::test]
async fn a_route_a_date_and_the_rooms_enter_an_order() {
    let desk = Desk::start().await;
    let routes = format!("{O}/routes");
    let route = json!({"name": "示例三晚", "nights": [{"city": "昆明"}, {}, {"city": "丽江", "grade": 5}]});
    let route_id = desk.entry.post(&routes, route.clone()).await.ok()["routeId"].take();
    desk.entry.post(&routes, with(route, json!({"name": "示例 三晚"}))).await.refused(809110);
    let version = desk.owner.get(&routes).await.ok()["records"][0]["version"].take();

    let from_route = json!({"nights": null, "routeId": route_id, "routeVersion": version, "rooms": "2标", "grade": 4});
    let order = enter(&desk, from_route.clone()).await.ok();
    let twins = mix(&[("标间", 2)]);
    let expected =
        [json!([2, 4, null, null, twins]), json!([0, 4, null, null, null]), json!([2, 5, null, null, twins])];
    assert_eq!(wanted(&desk, &order).await, expected);
    enter(&desk, json!({"routeId": route_id})).await.refused_for("routeId");
    enter(&desk, json!({"nights": null, "routeId": route_id})).await.refused_for("rooms");

    let path = format!("{routes}/{}", id(&route_id));
    desk.entry.put(&path, json!({"nights": [{"city": "大理"}], "version": version})).await.ok();
    enter(&desk, from_route).await.refused(100003);
    desk.entry.delete(&format!("{path}?version={}", version.as_str().unwrap())).await.refused(100003);
    desk.entry.delete(&path).await.ok();
    assert_eq!(wanted(&desk, &order).await, expected);
}
