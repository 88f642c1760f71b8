//! Hotels' profiles, towns and merging, in a browser.

use serde_json::json;

use super::browser::Browser;
use crate::support::desk::Desk;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_hotel_is_added_from_the_plan_which_keeps_what_was_typed() {
    let desk = Desk::start().await;
    let order = desk.claimed().await;
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit("/requirements/1").await;
    browser.click("选酒店").await;
    browser.fill("另议价", "333").await;
    browser.click("新建酒店").await;
    for (label, text) in
        [("酒店名称", "示例新店"), ("星级", "四星"), ("房型名称", "庭院房"), ("房间类别", "标间"), ("早餐", "含早")]
    {
        browser.fill(label, text).await;
    }
    browser.click("新建并勾选").await;
    browser.sees("示例新店 庭院房").await;
    browser.click("保存配房").await;
    browser.sees("未询房").await;
    assert_eq!(order.rows_of("hotelName settlementPrice").await, json!([["云杉酒店", 333], ["示例新店", null]]));
    order.confirm(1).await.ok();
    browser.click("导游住宿单").await;
    browser.sees("含早").await;
    browser.sees("金额待定").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_hotel_is_described_and_merged_and_its_town_is_named() {
    let desk = Desk::start().await;
    let browser = Browser::signed_in(&desk, "coordinator2").await;
    browser.visit("/hotels/2").await;
    browser.click("编辑酒店").await;
    browser.fill("地址", "示例路 1 号").await;
    browser.fill("别名（每行一个）", "雪松\n雪松小院").await;
    browser.click("保存").await;
    browser.sees("雪松 / 雪松小院").await;
    browser.click("更多").await;
    browser.click("编辑联系人").await;
    browser.click("加一位联系人").await;
    browser.fill("姓名", "示例经理").await;
    browser.click("保存").await;
    browser.sees("示例经理").await;

    browser.click("更多").await;
    browser.click("并入另一家酒店").await;
    browser.fill("保留的酒店", "云杉酒店").await;
    browser.click("预览影响").await;
    browser.sees("标间(2)").await;
    desk.owner.put("/v3/admin/resource/hotels/1", json!({"grade": 4})).await.ok();
    browser.click("确认合并").await;
    browser.is_refused("星级").await;
    browser.click("预览影响").await;
    browser.sees("标间(2)").await;
    browser.click("确认合并").await;
    browser.sees("雪松客栈 / 雪松 / 雪松小院").await;

    browser.visit("/towns").await;
    browser.click("新建城市").await;
    browser.fill("城市名称", "丽江").await;
    browser.fill("别名", "大研").await;
    browser.click("保存").await;
    browser.click_in("大研", "编辑").await;
    browser.fill("邻近城市", "大理\n束河").await;
    browser.click("保存").await;
    browser.sees("大理 / 束河").await;
    browser.click_in("大研", "酒店").await;
    browser.sees("四星").await;
    browser.finish().await;
}
