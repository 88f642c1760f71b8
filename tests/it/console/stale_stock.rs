//! The calendar's and the administrator's pages, left open while a colleague works.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::browser::Browser;
use crate::support::desk::{Desk, TWIN, with};

async fn colleague_sets(desk: &Desk, day: i32, fields: Value) {
    let night = json!({"from": desk.date(day), "to": desk.date(day)});
    desk.colleague.put(&TWIN.calendar_path(), with(night, fields)).await.ok();
}

async fn terms(desk: &Desk) -> Vec<String> {
    let line = |night: &Value| format!("{} {} {}", night["total"], night["settlementPrice"], night["stopSell"]);
    desk.calendar(TWIN).await.iter().map(line).collect()
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn changing_a_night_sends_only_what_was_typed_and_overwrites_nothing_unseen() {
    let desk = Desk::start().await;
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit(&format!("/hotels/1?from={}", desk.date(1))).await;
    let change_first_night = async || {
        browser.find(&format!("[data-date='{}'] button", desk.date(1))).await.click().await.unwrap();
        browser.click("修改这一晚").await;
    };
    change_first_night().await;
    assert_eq!(browser.field("结算价").await.attr("placeholder").await.unwrap().unwrap(), "300");
    colleague_sets(&desk, 2, json!({"stopSell": true, "settlementPrice": 450})).await;
    browser.fill("结束日期（含）", &desk.date(3)).await;
    browser.fill("总房量", "8").await;
    browser.click("保存").await;
    browser.sees("0/8").await;
    assert_eq!(terms(&desk).await, ["8 300.00 false", "8 450.00 true", "8 300.00 false"]);

    change_first_night().await;
    colleague_sets(&desk, 2, json!({"total": 3})).await;
    browser.fill("结束日期（含）", &desk.date(2)).await;
    browser.fill("总房量", "6").await;
    browser.click("保存").await;
    browser.is_refused(&format!("总房量 (云杉酒店 标间 {})", desk.date(2))).await;
    browser.sees("现为：8 / 3").await;
    browser.click("保存").await;
    browser.sees("0/6").await;
    assert_eq!(terms(&desk).await, ["6 300.00 false", "6 450.00 true", "8 300.00 false"]);

    // The night's dialog shows this change, though the grid behind it does not.
    colleague_sets(&desk, 1, json!({"total": 2})).await;
    change_first_night().await;
    browser.fill("总房量", "5").await;
    browser.click("保存").await;
    browser.sees("0/5").await;

    browser.click("编辑酒店").await;
    desk.colleague.put("/v3/admin/resource/hotels/1", json!({"settleType": "cash"})).await.ok();
    browser.fill("城市", "大理").await;
    browser.click("保存").await;
    browser.sees("大理 · 现付").await;
    browser.click_in("标间", "编辑").await;
    desk.colleague.put("/v3/admin/resource/room-types/1", json!({"roomCategory": "亲子房"})).await.ok();
    browser.fill("直连房型代码", "Twin").await;
    browser.click("保存").await;
    browser.sees("标间 亲子房").await;

    colleague_sets(&desk, 900, json!({"settlementPrice": 277})).await;
    browser.visit(&format!("/hotels/1?from={}", desk.date(900))).await;
    browser.sees("无房量 ¥277").await;

    let folder = TempDir::new().unwrap();
    let sheet = folder.path().join("rates.csv");
    let rows = format!("酒店,房型,开始日期,结束日期,结算价\n云杉酒店,标间,{},{},288\n", desk.date(1), desk.date(3));
    std::fs::write(&sheet, rows).unwrap();
    browser.visit("/hotels/import").await;
    browser.fill("表格文件", sheet.to_str().unwrap()).await;
    browser.sees("修改的晚数 3").await;
    colleague_sets(&desk, 3, json!({"settlementPrice": 288})).await;
    browser.click("确认导入").await;
    browser.is_refused("房务二").await;
    browser.click("预览").await;
    browser.sees("修改的晚数 2").await;
    browser.click("确认导入").await;
    browser.sees("导入完成").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_administrator_s_open_page_undoes_no_role_and_no_setting() {
    let desk = Desk::start().await;
    let browser = Browser::signed_in(&desk, "admin").await;
    browser.visit("/users").await;
    browser.click_in("录单员", "编辑").await;
    desk.sql.run(&format!("select core.update_user(0, {}, p_role => 'FINANCE')", desk.entry.id)).await;
    browser.fill("姓名", "新名字").await;
    browser.click("保存").await;
    browser.sees("新名字 entry 财务").await;

    browser.visit("/settings").await;
    browser.click_in("sale.stuck_after", "修改").await;
    desk.sql.set("sale.stuck_after", "3h").await;
    browser.fill("取值", "4h").await;
    browser.click("保存").await;
    browser.is_refused("sale.stuck_after").await;
    browser.sees("已被改为：3h").await;
    browser.click("保存").await;
    browser.sees("sale.stuck_after 4h").await;
    browser.finish().await;
}
