use serde_json::json;

use crate::house::support::{Group, O};
use crate::sheets::files::{ORDERS, assert_remarks, counts, preview, upload};
use crate::support::desk::{Desk, with};

const HOTELS: &str = "/v3/admin/resource/hotels";

#[tokio::test]
async fn another_spelling_is_refused_and_the_refusal_names_the_stored_one() {
    let desk = Desk::start().await;
    desk.enter(json!({"orderNo": "yn-1"})).await;
    for twin in ["YN-1", "ＹＮ－１", "yn - 1", "yn—1"] {
        let order = with(desk.order_body(), json!({"orderNo": twin}));
        assert!(desk.entry.post(&format!("{O}/orders"), order).await.refused(809003).contains("yn-1"));
    }
    for other in ["yn-12", "yn-1(2)", "yn1"] {
        desk.enter(json!({"orderNo": other})).await;
    }

    let hotel = |name, city| desk.owner.post(HOTELS, json!({"name": name, "city": city, "settleType": "sign"}));
    hotel("示例酒店(东门)", "丽江").await.ok();
    for (name, city) in [("示例酒店（东门）", "丽江"), ("示例酒店 【东门】", "丽江"), ("示例酒店(东门)", "丽江市")]
    {
        assert!(hotel(name, city).await.refused(809013).contains("示例酒店(东门)"));
    }
    hotel("示例酒店(东门)", "大理").await.ok();
    desk.owner.put(&format!("{HOTELS}/1"), json!({"name": "示例酒店（东门）"})).await.refused(809013);
    desk.owner
        .post(&format!("{HOTELS}/1/room-types"), json!({"name": "标 间", "roomCategory": "x"}))
        .await
        .refused(809014);
    desk.owner.put("/v3/admin/resource/room-types/2", json!({"name": "标 间"})).await.refused(809014);
    desk.owner.put("/v3/admin/resource/room-types/1", json!({"name": "标 间"})).await.ok();

    let manager = desk.user("fleet").await;
    manager.post("/admin/fleet/drivers", json!({"name": "王五", "phone": "19900000021"})).await.ok();
    manager.post("/admin/fleet/drivers", json!({"name": "王 五", "phone": "+86 19900000021"})).await.refused(811003);
}

#[tokio::test]
async fn of_two_spellings_entered_at_once_one_is_stored() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let first = desk.database.connect().await;
    first
        .run(
            r#"begin; select stock.create_hotel(0, '示例(东门)', '丽江', 'sign'),
               house.create_order(0, 'yn-1', '2090-01-01', '[{"city": "丽江", "roomCount": 1}]', null, 'g-1')"#,
        )
        .await;
    let order = |fields| tokio::spawn(desk.entry.post(&format!("{O}/orders"), with(desk.order_body(), fields)));
    let (twin, joiner) = (order(json!({"orderNo": "YN-1"})), order(json!({"departureCode": "G-1"})));
    let hotel = json!({"name": "示例（东门）", "city": "丽江市", "settleType": "sign"});
    let hotel = tokio::spawn(desk.owner.post(HOTELS, hotel));
    desk.sql.wait_for_waiters(2).await;
    first.run("commit").await;

    twin.await.unwrap().refused(809003);
    hotel.await.unwrap().refused(809013);
    joiner.await.unwrap().ok();
    assert_eq!(desk.sql.count("house.tour_order where departure_code = 'g-1'").await, 2);
}

#[tokio::test]
async fn an_order_joins_its_group_under_any_spelling_of_the_code() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 1).await;
    let order = desk.enter(json!({"departureCode": group.code.replace('G', "ｇ")})).await.read().await;
    assert_eq!((&order["departureCode"], &order["claimerId"]), (&json!(group.code), &json!(desk.owner.id.to_string())));
}

#[tokio::test]
async fn an_import_takes_two_spellings_for_one_order_and_one_departure() {
    let desk = Desk::start().await;
    desk.enter(json!({"orderNo": "old-1", "departureCode": "t-1"})).await;
    let sheet = |rows: &str| format!("订单号,入住日期,晚数,城市,间数,团期,客人\n{rows}");
    let file = sheet(
        "yn-1,2090-01-01,1,丽江,1,T-1,张三\nYN-1,2090-01-02,1,丽江,1,ｔ-1,张 三
         yn-2,2090-01-01,1,丽江,1,u-1\nyn-3,2090-01-01,1,丽江,1,U-1",
    );
    assert_eq!(upload(&desk.entry, ORDERS, &file).await.ok()["totals"], json!({"newOrders": 3}));
    let stored = "select string_agg(concat_ws(' ', order_no, departure_code, guest_count), ', ' order by id)
        from house.tour_order";
    assert_eq!(desk.sql.value::<String>(stored).await, "old-1 t-1, yn-1 t-1 1, yn-2 u-1, yn-3 u-1");
    assert_eq!(counts(&upload(&desk.entry, ORDERS, file.replace("yn-", "Yn-")).await.ok()), json!([0, 0, 4, 0]));

    let report = preview(&desk.entry, ORDERS, sheet("OLD-1,2090-01-01,1,丽江,1")).await;
    assert_remarks(&report["problems"], &[("A2", "old-1 已存在")]);
    // The second row is not judged without the first.
    let report = preview(&desk.entry, ORDERS, sheet("old-1,2090-01-01,1,丽江,x\nOLD-1,2090-01-02,1,丽江,1")).await;
    assert_remarks(&report["problems"], &[("E2", "")]);
}
