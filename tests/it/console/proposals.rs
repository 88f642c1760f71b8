//! Claiming, proposing and accepting, in a browser.

use serde_json::json;

use super::browser::Browser;
use crate::house::support::Group;
use crate::support::desk::{Desk, INN, TWIN};
use crate::support::{CLUSTER, psql, succeed};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn twenty_pool_orders_are_claimed_proposed_and_accepted_in_three_clicks_and_a_swap() {
    let desk = Desk::start().await;
    let fixtures = ["routes", "desk", "planning"].map(|name| format!("--file=sql/fixtures/{name}.sql"));
    succeed(psql(&CLUSTER, &desk.database.name).args(fixtures));
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit("/pool?keyword=XL-").await;
    browser.click("全选本页").await;
    browser.click("认领并推荐").await;
    browser.sees("20 单 ·").await;
    assert!(browser.text("[data-requirement]").await.contains("超出预算"), "the order with no hotel comes first");

    let swapped = browser.find(".proposals select:has(option + option)").await;
    swapped.select_by_index(1).await.unwrap();
    browser.sees("比首选").await;
    browser.click("接受方案").await;
    browser.sees("每晚都已配房").await;
    let booked = "house.tour_order o join house.requirement r on r.order_id = o.id where order_no like 'XL-%'
        and exists (select from house.assignment where requirement_id = r.id)";
    assert_eq!(desk.sql.count(booked).await, 20);
    browser.finish().await;
    desk.sql.assert_invariants().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_table_left_open_books_what_still_holds_and_proposes_the_rest_again() {
    let desk = Desk::start().await;
    let order = desk.claimed().await;
    desk.enter(json!({"nights": [{"city": "大理", "roomCount": 1}]})).await.claim().await.ok();
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit("/mine").await;
    browser.click("全选本页").await;
    browser.click("推荐方案").await;
    browser.sees("¥1,900").await;
    desk.set_night(INN, 2, json!({"settlementPrice": 500})).await.ok();
    browser.click("接受方案").await;
    browser.sees("已配房 1 单；1 单未预订").await;
    browser.sees("价格已由 240 变为 500").await;

    browser.visit(&format!("/requirements/{}", order.id)).await;
    browser.click("推荐方案").await;
    browser.click("接受方案").await;
    browser.sees("完成配房").await;
    assert_eq!(desk.held(TWIN).await, [2, 2, 2]);

    let group = Group::claimed(&desk, 2).await;
    browser.visit(&format!("/groups/{}", group.id)).await;
    browser.click("推荐方案").await;
    browser.sees("标间 ×4").await;
    desk.set_night(TWIN, 1, json!({"total": 2})).await.ok();
    browser.click("接受方案").await;
    browser.is_refused("已重新推荐").await;
    browser.click("接受方案").await;
    browser.sees("完成配房").await;
    assert_eq!(desk.sql.count(&format!("house.assignment where hotel_id = {}", INN.hotel)).await, 6);
    browser.finish().await;
}
