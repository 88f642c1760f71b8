//! Routes, and what an order wants, in a browser.

use serde_json::json;

use super::browser::Browser;
use crate::support::desk::Desk;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_order_is_entered_from_a_route_and_its_wants_are_edited_from_a_page_left_open() {
    let desk = Desk::start().await;
    let browser = Browser::signed_in(&desk, "entry").await;
    browser.visit("/routes").await;
    browser.click("新建线路").await;
    browser.fill("线路名称", "示例一晚").await;
    browser.fill("城市", "丽江").await;
    browser.click("保存").await;
    browser.click_in("示例一晚", "录入订单").await;
    browser.fill("订单号", "YN-1").await;
    browser.fill("首晚日期", &desk.date(1)).await;
    browser.fill("房型", "2标1大").await;
    browser.fill("每间每晚预算", "400").await;
    browser.click("保存订单").await;
    browser.sees("2标间 1大床房 · 预算 ¥400").await;
    assert_eq!(desk.sql.count("house.wanted_night where city = '丽江' and room_count = 3").await, 1);

    browser.click("修改要求").await;
    desk.admin.put("/v3/admin/order/orders/1", json!({"budget": 450, "request": "高楼层"})).await.ok();
    browser.fill("每间每晚预算", "500").await;
    browser.click("保存").await;
    browser.is_refused("预算").await;
    browser.sees("已被改为：450").await;
    browser.click("保存").await;
    browser.sees("预算 ¥500 · 高楼层").await;
    browser.finish().await;
}
