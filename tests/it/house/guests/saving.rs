//! Two people and one list.

use serde_json::{Value, json};

use crate::house::support::pick;
use crate::sheets::files::{ROOMING, assert_remarks, preview, upload};
use crate::support::Answer;
use crate::support::desk::{Desk, Requirement, TWIN};

const ID: &str = "990101199001011230";

async fn read(requirement: &Requirement) -> Value {
    requirement.get("/rooming").await.ok()
}

async fn save(requirement: &Requirement, body: Value) -> Answer {
    requirement.caller.put(&requirement.path("/rooming"), body).await
}

#[tokio::test]
async fn a_save_is_stale_only_if_the_guests_changed() {
    let desk = Desk::start().await;
    let requirement = desk.enter(json!({"guests": ["甲"]})).await;
    let version = read(&requirement).await["version"].take();
    requirement.claim().await.ok();
    requirement.book(TWIN).await;
    requirement.by(&desk.entry).save_rooming(json!([{"name": "甲"}])).await.ok();
    save(&requirement, json!({"guests": [{"name": "甲", "room": "1"}], "version": version})).await.ok();

    let seen = read(&requirement).await;
    requirement.by(&desk.entry).save_rooming(json!([{"name": "甲", "idNumber": ID}, {"name": "乙"}])).await.ok();
    let before = desk.fingerprint().await;
    let message = save(&requirement, seen).await.refused(100003);
    let entry: String = desk.sql.value("select display_name from core.app_user where username = 'entry'").await;
    assert!(message.contains(&entry) && message.contains("客人名单"), "{message}");
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn a_list_that_was_overwritten_can_be_put_back_with_its_nights_on_their_dates() {
    let desk = Desk::start().await;
    let old = desk.enter(json!({"guests": 6})).await;
    old.claim().await.ok();
    let guests =
        json!([{"name": "甲", "idNumber": ID, "nights": [{"dayNumber": 1}, {"dayNumber": 3}]}, {"name": "乙"}]);
    old.by(&desk.entry).save_rooming(guests).await.ok();
    save(&old, json!({"guests": [{"name": "丙"}], "guestCount": 1})).await.ok();
    old.by(&desk.entry).revise(&desk.date(2), &["丽江"; 3]).await.ok();
    let requirement = old.current().await;

    for username in ["lead", "finance"] {
        let masked = requirement.by(&desk.user(username).await).get("/rooming/replaced").await.ok();
        assert_eq!(masked["records"][0]["guests"][0]["idNumber"], "**************1230");
    }
    let mut replaced = requirement.get("/rooming/replaced").await.ok();
    assert_eq!(pick(&replaced, "replacedByName guestCount"), json!([["房务一", 6]]));
    save(&requirement, replaced["records"][0].take()).await.ok();
    let rooming = read(&requirement).await;
    assert_eq!(pick(&rooming["guests"], "name idNumber"), json!([["甲", ID], ["乙", null]]));
    assert_eq!(pick(&rooming["guests"][0]["nights"], "dayNumber"), json!([[2]]));
    assert_eq!(rooming["guestCount"], 6);
    assert_eq!(requirement.get("/rooming/replaced").await.ok()["records"][0]["guests"][0]["name"], "丙");
    assert_eq!(desk.sql.count(&format!("core.audit where detail::text ~ '{ID}|甲'")).await, 0);
}

#[tokio::test]
async fn an_import_acts_on_what_its_preview_saw_however_orders_and_names_are_spelt() {
    let desk = Desk::start().await;
    let requirement = desk.enter(json!({"orderNo": "YN-1", "guests": [{"name": "张三", "idNumber": ID}]})).await;
    let file = "订单号,姓名\nyn-1,张 三\nＹＮ－１,李四";
    let commit = async |previewed: Value| {
        upload(&desk.entry, &format!("{ROOMING}?version={}", previewed["version"].as_str().unwrap()), file).await
    };
    let previewed = preview(&desk.entry, ROOMING, file).await;
    assert_remarks(&previewed["notes"], &[]);
    requirement.claim().await.ok();
    requirement.save_rooming(json!([{"name": "张三", "idNumber": ID}, {"name": "王五"}])).await.ok();
    let message = commit(previewed).await.refused(100003);
    assert!(message.contains("房务一") && message.contains("YN-1"), "{message}");

    let previewed = preview(&desk.entry, ROOMING, file).await;
    assert_remarks(&previewed["notes"], &[("A2", "1 人不在表中")]);
    requirement.book(TWIN).await;
    commit(previewed).await.ok();
    assert_eq!(pick(&read(&requirement).await["guests"], "name idNumber"), json!([["张 三", ID], ["李四", null]]));
}
