//! The room desk, in a browser.

use fantoccini::key::Key;
use serde_json::json;

use super::browser::Browser;
use crate::support::desk::{DOUBLE, Desk, INN, Requirement, TWIN, with};

pub async fn at_the_workbench(desk: &Desk, requirement: &Requirement) -> Browser {
    let browser = Browser::signed_in(desk, "coordinator1").await;
    browser.visit(&format!("/requirements/{}", requirement.id)).await;
    browser
}

/// Ticks the later nights that the plan is to apply to.
pub async fn apply_to(browser: &Browser, days: &[i32]) {
    for day in days {
        browser.find(&format!("input[data-day='{day}']")).await.click().await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_coordinator_goes_from_claim_to_finalize() {
    let desk = Desk::start().await;
    let nights = [2, 2, 3].map(|rooms| json!({"city": "丽江", "roomCount": rooms}));
    let requirement = desk.enter(json!({"nights": nights, "guests": ["<b>示例客人</b>"]})).await;
    desk.set_night(TWIN, 2, json!({"settlementPrice": "350.50"})).await.ok();
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.click("待认领").await;
    browser.sees("<b>示例客人</b>").await;
    browser.click("认领").await;
    browser.sees("还差 3 间未确认").await;

    browser.click("选酒店").await;
    browser.field("云杉酒店 标间").await.click().await.unwrap();
    browser.field("雪松客栈 标间").await.click().await.unwrap();
    apply_to(&browser, &[2, 3]).await;
    browser.click("保存配房").await;
    browser.sees("云杉酒店 标间 × 3").await;
    assert_eq!([desk.held(TWIN).await, desk.held(INN).await], [[2, 2, 3]; 2]);

    browser.click_in("云杉酒店", "询房").await;
    assert!(browser.value("询房内容").await.starts_with("云杉酒店 您好"));
    browser.click("关闭").await;
    browser.click("记录回复").await;
    browser.click("有房").await;
    browser.fill("确认号", "YS-77").await;
    browser.click("保存").await;
    browser.sees("确认号 YS-77").await;

    for day in ["D1", "D2", "D3"] {
        browser.click_in(day, "确认").await;
        browser.click("确认").await;
        browser.is_refused("请至少勾选一项").await;
        browser.find(".offer:has(.badge.good) input").await.click().await.unwrap();
        browser.click("确认").await;
    }
    browser.sees("已确认成本 ¥2,201").await;
    browser.click("完成配房").await;
    browser.click("住宿确认单").await;
    browser.sees("云杉酒店 丽江 标间 3 YS-77").await;
    assert!(!browser.client.source().await.unwrap().contains('¥'));

    assert_eq!(requirement.read().await["status"], "FINALIZED");
    assert_eq!([desk.held(TWIN).await, desk.held(INN).await], [[2, 2, 3], [0, 0, 0]]);
    desk.sql.assert_invariants().await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_lock_conflict_keeps_the_form() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "100ms").await;
    let requirement = desk.claimed().await;
    requirement.place(&[with(DOUBLE.on(1, 1), json!({"settlementPrice": 333, "settleType": "cash"}))]).await;
    let browser = at_the_workbench(&desk, &requirement).await;
    browser.click("选酒店").await;
    browser.click("添加其他酒店").await;
    browser.fill("酒店", "洱月客栈").await;
    browser.fill("房型", "大床房").await;
    browser.fill("另议价", "¥1,288.50").await;

    let holder = desk.hold_lock(&requirement).await;
    browser.click("保存配房").await;
    browser.is_refused("资源被占用,请稍后重试").await;
    assert_eq!([browser.value("酒店").await, browser.value("另议价").await], ["洱月客栈", "¥1,288.50"]);
    assert_eq!(requirement.rows().await.len(), 1);

    holder.run("commit").await;
    browser.click("保存配房").await;
    browser.sees("洱月客栈 大床房 × 2").await;
    // The row that was there keeps the terms that were agreed for it.
    let rows = requirement.rows().await;
    let terms: Vec<_> = rows.iter().map(|row| format!("{} {}", row["settlementPrice"], row["settleType"])).collect();
    assert_eq!(terms, [r#"333.00 "cash""#, r#"1288.50 "company""#]);
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_order_whose_answer_was_lost_is_entered_once_and_then_revised() {
    let desk = Desk::start().await;
    let browser = Browser::signed_in(&desk, "entry").await;
    browser.click("录入订单").await;
    browser.fill("订单号", "YN-1").await;
    browser.fill("首晚日期", &desk.date(1)).await;
    browser.fill("城市", "丽江").await;
    browser.fill("间数", "2").await;
    browser.click("加一晚").await;
    browser.fill("客人", "示例客人甲 100 0000 0001\n示例客人乙").await;
    browser.sees("识别为 2 位客人").await;
    let lose_one_answer = "const real = fetch;
        fetch = async (...request) => { fetch = real; await real(...request); throw new TypeError('lost'); }";
    browser.client.execute(lose_one_answer, Vec::new()).await.unwrap();
    browser.click("保存订单").await;
    browser.is_refused("操作可能已经生效").await;
    browser.click("保存订单").await;
    browser.sees("2 晚 · 2 人").await;
    assert_eq!(desk.sql.count("house.tour_order").await, 1);
    assert_eq!(desk.sql.count("house.guest where name = '示例客人甲' and phone is not null").await, 1);

    let requirement = Requirement { id: 1, order_id: 1, caller: desk.owner.clone() };
    requirement.claim().await.ok();
    requirement.place(&[TWIN.on(1, 2), INN.on(2, 2)]).await;
    browser.click("修改行程").await;
    browser.fill("首晚日期", &desk.date(2)).await;
    browser.click("预览影响").await;
    browser.sees(&format!("保留的房 {} YN-1 雪松客栈", desk.date(2))).await;
    browser.sees(&format!("通知酒店 {} YN-1 云杉酒店", desk.date(1))).await;
    assert_eq!(requirement.read().await["status"], "PROCESSING");
    browser.click("确认修改").await;
    browser.sees("改期后不再需要的房").await;
    assert_eq!(requirement.read().await["status"], "VOIDED");

    browser.click("分房名单").await;
    browser.fill("房号", "A").await;
    browser.click_in("成人", "某晚不同").await;
    browser.fill("改住房号", "B").await;
    browser.click("保存名单").await;
    browser.sees("A 示例客人乙").await;
    browser.sees("B 示例客人甲").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_hotel_answers_on_a_phone_in_english() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2), INN.on(3, 2)]).await;
    let inquiry = requirement.post("/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    let link = inquiry["link"].as_str().unwrap();
    let browser = Browser::on_a_phone(&desk).await;
    browser.visit(&link[link.find("/hotel/").unwrap()..]).await;
    assert!(!browser.client.source().await.unwrap().contains("雪松客栈"));

    browser.click("English").await;
    browser.click("Another price").await;
    browser.fill("Price per room and night", "12.345").await;
    browser.click("Send").await;
    browser.is_refused("Price per room and night must be an amount").await;
    browser.fill("Price per room and night", "345").await;
    browser.fill("Held until", &format!("{}T18:00", desk.date(0))).await;
    browser.click("Send").await;
    browser.sees("We have your answer").await;
    let row = &requirement.rows().await[0];
    assert_eq!([row["reply"].to_string(), row["offeredPrice"].to_string()], [r#""PRICE""#, "345.00"]);
    assert_eq!(row["heldUntil"], format!("{}T10:00:00Z", desk.date(0)));

    // The coordinator is told what confirming accepts.
    browser.click("中文").await;
    browser.sees("已收到回复").await;
    browser.sign_in("coordinator1").await;
    browser.visit(&format!("/requirements/{}", requirement.id)).await;
    browser.click_in("D1", "确认").await;
    browser.sees("云杉酒店 标间 × 2 · ¥345 (询的是 2 间 · ¥300)").await;
    browser.click("确认").await;
    browser.sees("已确认成本 ¥690").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_group_is_booked_by_keyboard_and_a_cancellation_reaches_the_statement() {
    let desk = Desk::start().await;
    let group = json!({"departureCode": "G", "startDate": desk.date(1)});
    desk.entry.post("/v3/admin/order/groups", group).await.ok();
    let leaving = desk.enter(json!({"departureCode": "G"})).await;
    desk.enter(json!({"departureCode": "G"})).await;
    desk.entry.post("/v3/admin/order/groups/1/form", json!({})).await.ok();
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    let press = async |keys: &str| browser.client.active_element().await.unwrap().send_keys(keys).await.unwrap();
    browser.click("团期").await;
    browser.sees("已成团").await;
    press("jc").await;
    browser.sees("还没有选酒店").await;
    press("ja").await;
    browser.sees("全团需要 4 间").await;
    press(&format!("雪松客栈 标间{}", char::from(Key::Enter))).await;
    apply_to(&browser, &[2, 3]).await;
    press(&format!("{}{}", char::from(Key::Control), char::from(Key::Enter))).await;
    browser.click("确认这家").await;
    browser.click("确认这家").await;
    browser.sees("已确认成本 ¥2,880").await;
    assert_eq!(desk.held(INN).await, [4, 4, 4]);

    leaving.by(&desk.entry).cancel_order().await.ok();
    browser.click("通知酒店").await;
    browser.click("通知").await;
    browser.fill("酒店确认人", "前台").await;
    browser.fill("违约金", "88.5").await;
    browser.click("酒店已知悉").await;
    browser.sees("没有需要通知酒店的事项").await;
    browser.visit(&format!("/statements?month={}", &desk.date(1)[..7])).await;
    browser.click("雪松客栈").await;
    browser.sees("违约金 ¥88.50").await;
    browser.finish().await;
}
