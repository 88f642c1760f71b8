//! Hotels, room types and the calendar.

use serde_json::json;

use crate::support::{App, id};

const HOTELS: &str = "/v3/admin/resource/hotels";

#[tokio::test]
async fn a_hotel_gets_room_types_and_a_calendar() {
    let app = App::start().await;
    let keeper = app.user("revenue").await;
    let hotel = json!({"name": "示例 50% 酒店", "city": "腾冲", "settleType": "cash"});
    let hotel_id = id(&keeper.post(HOTELS, hotel.clone()).await.ok()["hotelId"]);
    keeper.post(HOTELS, hotel).await.refused(809013);
    keeper.post(HOTELS, json!({"name": "甲", "city": "腾冲", "settleType": "月结"})).await.refused_for("settleType");
    for query in ["keyword=%25", "city=腾冲"] {
        let found = keeper.get(&format!("{HOTELS}?{query}")).await.ok();
        assert_eq!((id(&found["records"][0]["hotelId"]), &found["total"]), (hotel_id, &json!(1)));
    }

    let (room_types, twin) =
        (format!("{HOTELS}/{hotel_id}/room-types"), json!({"name": "标间", "roomCategory": "双床"}));
    let room_type = id(&keeper.post(&room_types, twin.clone()).await.ok()["roomTypeId"]);
    keeper.post(&room_types, twin.clone()).await.refused(809014);
    keeper.post(&format!("{HOTELS}/999/room-types"), twin).await.refused(100001);
    assert_eq!(keeper.get(&room_types).await.ok()["records"][0]["roomCategory"], "双床");

    // 2027-10-01 is a Friday.
    let calendar = format!("/v3/admin/resource/room-types/{room_type}/calendar");
    keeper
        .put(&calendar, json!({"from": "2027-10-01", "to": "2027-10-03", "total": 5, "protoPrice": "0.30"}))
        .await
        .ok();
    let weekend = json!({"from": "2027-10-01", "to": "2027-10-03", "weekdays": [6, 7], "listPrice": 9999999999.99});
    keeper.put(&calendar, weekend).await.ok();
    let nights = keeper.get(&format!("{calendar}?from=2027-09-30&to=2027-10-02")).await.ok();
    let shown = nights.as_array().unwrap().iter().map(|night| {
        ["date", "total", "held", "available", "protoPrice", "listPrice"]
            .map(|field| night[field].to_string())
            .join(" ")
    });
    assert_eq!(
        shown.collect::<Vec<_>>(),
        ["\"2027-10-01\" 5 0 5 0.30 null", "\"2027-10-02\" 5 0 5 0.30 9999999999.99"]
    );

    keeper.put(&calendar, json!({"from": "2027-10-02", "to": "2027-10-01"})).await.refused_for("from");
    keeper.put(&calendar, json!({"from": "2027-10-01", "to": "2099-10-01"})).await.refused_for("1100");
    keeper.put(&calendar, json!({"from": "2027-10-01", "to": "2027-10-01", "total": -1})).await.refused_for("total");
}

#[tokio::test]
async fn today_is_in_the_business_time_zone() {
    let app = App::start().await;
    app.sql.stop_clock("2027-09-30 16:30Z").await;
    app.sql.run("set timezone = 'America/Los_Angeles'").await;
    assert_eq!(app.sql.value::<String>("select core.today()::text").await, "2027-10-01");
    app.sql.set("core.time_zone", "Europe/Lisbon").await;
    assert_eq!(app.sql.value::<String>("select core.today()::text").await, "2027-09-30");
}
