//! Adding rooms to confirmed ones, and taking only some of a row's rooms from stock.

use serde_json::json;

use super::desk::{apply_to, at_the_workbench};
use super::desk_left_open::open_row_menu;
use crate::house::support::by_link;
use crate::support::desk::{Desk, TWIN};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_clerk_adds_a_room_on_request_and_keeps_the_confirmed_one_when_the_hotel_is_full() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 1), TWIN.on(2, 1)]).await;
    for day in [1, 2] {
        requirement.confirm(day).await.ok();
    }
    let rows = async || requirement.rows_of("roomCount confirmedCount allotmentCount").await;

    let browser = at_the_workbench(&desk, &requirement).await;
    browser.click_in("D1", "选酒店").await;
    browser.sees("含已确认 1 间").await;
    browser.find("[data-tops-up] [name=allotmentCount]").await.send_keys("1").await.unwrap();
    apply_to(&browser, &[2]).await;
    browser.click("保存配房").await;
    browser.sees("已确认 1 间 · 加订 1 间 · 扣库存 1 间，其余现询").await;
    assert_eq!(rows().await, json!([[2, 1, 1], [2, 1, 1]]));

    open_row_menu(&browser, "D2", "改间数或价格").await;
    browser.fill("只扣几间", "").await;
    browser.click("保存").await;
    browser.find("body:not(:has(dialog[open]))").await;
    assert_eq!(rows().await[1], json!([2, 1, 2]));

    let inquiry = requirement.ask(TWIN).await.ok();
    by_link(&desk, &inquiry, json!({"reply": "FULL"})).await.ok();
    browser.visit(&format!("/requirements/{}", requirement.id)).await;
    open_row_menu(&browser, "D1", "不加了，只留 1 间").await;
    browser.sees("标间 × 1").await;
    assert_eq!(rows().await[0], json!([1, 1, 1]));

    browser.visit(&format!("/hotel/{}", inquiry["link"].as_str().unwrap().rsplit('/').next().unwrap())).await;
    browser.sees("连同已确认的共 2 间").await;
    browser.finish().await;
}
