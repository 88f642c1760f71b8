//! Two people editing one hotel or room type.

use serde_json::json;

use crate::support::desk::Desk;

const HOTEL: &str = "/v3/admin/resource/hotels/1";

#[tokio::test]
async fn an_edit_is_refused_only_if_its_own_field_has_changed() {
    let desk = Desk::start().await;
    let version = desk.owner.get(HOTEL).await.ok()["version"].take();
    assert_eq!(desk.owner.get("/v3/admin/resource/hotels").await.ok()["records"][0]["version"], version);
    desk.colleague.put(HOTEL, json!({"settleType": "company"})).await.ok();
    let refusal = desk.owner.put(HOTEL, json!({"settleType": "cash", "version": version})).await.refused(100003);
    assert!(refusal.contains("房务二") && refusal.contains("结算方式"), "{refusal}");
    desk.owner.put(HOTEL, json!({"name": "示例新名", "version": version})).await.ok();
    let hotel = desk.owner.get(HOTEL).await.ok();
    assert_eq!(json!([hotel["name"], hotel["settleType"]]), json!(["示例新名", "company"]));

    let room_type = "/v3/admin/resource/room-types/1";
    let version = desk.owner.get(&format!("{HOTEL}/room-types")).await.ok()["records"][0]["version"].take();
    desk.colleague.put(room_type, json!({"pmsCode": "TW"})).await.ok();
    desk.owner.put(room_type, json!({"pmsCode": "", "version": version})).await.refused(100003);
    desk.owner.put(room_type, json!({"roomCategory": "双床", "version": version})).await.ok();
}
