//! Choosing hotels again, for a night and those that follow: what nobody typed stays as it is.

use serde_json::json;

use super::browser::Browser;
use super::desk::{apply_to, at_the_workbench};
use crate::house::support::{Group, by_link, pick};
use crate::support::desk::{Desk, INN, TWIN, with};

async fn save(browser: &Browser) {
    browser.click("保存配房").await;
    browser.find("body:not(:has(#plan))").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_second_hotel_takes_what_each_night_lacks_and_the_first_keeps_each_nights_terms() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let cash = json!({"settlementPrice": 350, "settleType": "cash"});
    requirement.place(&[with(TWIN.on(1, 2), json!({"settlementPrice": 280})), with(TWIN.on(2, 2), cash)]).await;
    let inquiry = requirement.ask(TWIN).await.ok();
    by_link(&desk, &inquiry, json!({"reply": "PARTIAL", "roomCount": 1})).await.ok();

    let browser = at_the_workbench(&desk, &requirement).await;
    browser.click_in("D1", "选酒店").await;
    browser.field("雪松客栈 标间").await.click().await.unwrap();
    apply_to(&browser, &[2]).await;
    save(&browser).await;
    assert_eq!(
        requirement.rows_of("dayNumber roomCount settlementPrice settleType reply").await,
        json!([
            [1, 2, 280, "sign", "PARTIAL"],
            [1, 1, 240, "cash", null],
            [2, 2, 350, "cash", "PARTIAL"],
            [2, 1, 240, "cash", null]
        ])
    );
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_split_group_stays_split_and_each_order_keeps_its_price() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 3).await;
    let item = |room, member: usize, price| {
        with(room, json!({"requirementIds": [group.members[member].id], "settlementPrice": price}))
    };
    let items = [item(TWIN.on(1, 1), 0, 380), item(TWIN.on(1, 1), 1, 420), item(INN.on(1, 1), 2, 240)];
    group.post(&desk.owner, "/assignments", json!({"items": items})).await.ok();
    let rooms = async || pick(&group.read(&desk).await["rooms"], "roomCount settlementPrice");

    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit(&format!("/groups/{}", group.id)).await;
    browser.click_in("D1", "选酒店").await;
    apply_to(&browser, &[2]).await;
    save(&browser).await;
    assert_eq!(rooms().await, json!([[2, 380], [2, 420], [2, 240], [4, 300], [2, 240]]));

    browser.visit(&format!("/groups/{}", group.id)).await;
    browser.click_in("D1", "选酒店").await;
    browser.field("雪松客栈 标间").await.click().await.unwrap();
    save(&browser).await;
    assert_eq!([desk.held(TWIN).await, desk.held(INN).await], [[6, 4, 0], [0, 2, 0]]);
    assert_eq!(rooms().await[1], json!([2, 420]));
    browser.finish().await;
}
