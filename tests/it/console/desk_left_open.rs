//! The desk's forms, on a page left open while someone else changes the same thing.

use fantoccini::key::Key;
use serde_json::{Value, json};

use super::browser::Browser;
use super::desk::{apply_to, at_the_workbench};
use crate::house::support::{Group, by_link};
use crate::support::desk::{Desk, INN, TWIN, with};
use crate::support::id;

pub async fn open_row_menu(browser: &Browser, night: &str, action: &str) {
    browser.click_in(night, "⋯").await;
    browser.click(action).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_rows_forms_send_only_what_was_typed_and_keep_it() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 2)]).await[0];
    let inquiry = requirement.ask(TWIN).await.ok();
    let browser = at_the_workbench(&desk, &requirement).await;
    let terms = async || requirement.rows_of("roomCount settlementPrice confirmationNo remark").await[0].take();

    open_row_menu(&browser, "D1", "改间数或价格").await;
    by_link(&desk, &inquiry, json!({"reply": "YES", "confirmationNo": "YS-1"})).await.ok();
    requirement.edit_row(row, json!({"roomCount": 3})).await.ok();
    browser.fill("备注", "高楼层").await;
    browser.click("保存").await;
    browser.sees("确认号 YS-1 · 高楼层").await;
    assert_eq!(terms().await, json!([3, 300, "YS-1", "高楼层"]));

    open_row_menu(&browser, "D1", "改间数或价格").await;
    browser.fill("结算价", "").await;
    browser.click("保存").await;
    browser.is_refused("结算价 不能清空").await;
    browser.fill("结算价", "280").await;
    requirement.edit_row(row, json!({"roomCount": 4, "settlementPrice": 290})).await.ok();
    browser.click("保存").await;
    browser.is_refused("房务一 已于").await;
    browser.sees("已被改为：290").await;
    assert_eq!([browser.value("间数").await, browser.value("结算价").await], ["4", "280"]);
    browser.click("保存").await;
    browser.sees("× 4").await;
    assert_eq!(terms().await, json!([4, 280, "YS-1", "高楼层"]));

    open_row_menu(&browser, "D1", "换酒店或日期").await;
    browser.fill("酒店", "雪松客栈").await;
    browser.fill("房型", "标间").await;
    requirement.edit_row(row, json!({"roomCount": 2})).await.ok();
    browser.click("保存").await;
    browser.is_refused("修改了间数").await;
    browser.click("保存").await;
    browser.sees("雪松客栈 标间 × 2").await;

    let inquiry = requirement.ask(INN).await.ok();
    browser.visit(&format!("/requirements/{}", requirement.id)).await;
    browser.click("记录回复").await;
    browser.click("有房").await;
    by_link(&desk, &inquiry, json!({"reply": "FULL"})).await.ok();
    browser.click("保存").await;
    browser.is_refused("雪松客栈 已于").await;
    assert_eq!(requirement.rows().await[0]["reply"], "FULL");
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_move_shows_the_hotels_terms_that_it_would_overwrite() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(1, 2)]).await;
    let browser = at_the_workbench(&desk, &requirement).await;
    let hotel = "/v3/admin/resource/hotels/2";

    open_row_menu(&browser, "D1", "换酒店或日期").await;
    browser.click("同时更新酒店资料").await;
    browser.sees("现为：结算价 ¥300 · 协议价 ¥320").await;
    browser.fill("酒店", "雪松客栈").await;
    browser.fill("房型", "标间").await;
    browser.sees("现为：结算价 ¥240 · 协议价 ¥260 · 现付").await;
    let night = json!({"from": desk.date(1), "to": desk.date(1), "settlementPrice": 250});
    desk.colleague.put(&INN.calendar_path(), night).await.ok();
    browser.fill("结算价", "230").await;
    browser.click("结算价写入当晚日历").await;
    browser.click("保存").await;
    browser.is_refused(&format!("结算价 (雪松客栈 标间 {})", desk.date(1))).await;
    browser.sees("现为：结算价 ¥250").await;

    desk.colleague.put(hotel, json!({"settleType": "company"})).await.ok();
    browser.find("#move-row [name=settleType]").await.select_by_value("sign").await.unwrap();
    browser.click("结算方式写入酒店").await;
    browser.click("保存").await;
    browser.is_refused("修改了结算方式").await;
    browser.sees("现为：结算价 ¥250 · 协议价 ¥260 · 公司结").await;
    browser.click("保存").await;
    browser.sees("雪松客栈 标间 × 2").await;
    assert_eq!(desk.calendar(INN).await[0]["settlementPrice"].to_string(), "230.00");
    assert_eq!(desk.owner.get(hotel).await.ok()["settleType"], "sign");
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_plan_and_a_confirm_act_on_what_was_shown() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[with(TWIN.on(2, 2), json!({"settlementPrice": 280}))]).await;
    requirement.confirm(2).await.ok();
    let browser = at_the_workbench(&desk, &requirement).await;

    browser.click_in("D1", "选酒店").await;
    browser.field("云杉酒店 标间").await.click().await.unwrap();
    apply_to(&browser, &[2, 3]).await;
    requirement.place(&[INN.on(1, 2)]).await;
    // From here on, each save comes within the window of the one before.
    desk.sql.set("house.repeat_window", "2s").await;
    browser.click("保存配房").await;
    browser.is_refused("修改了配房").await;
    browser.click("保存配房").await;
    browser.sees("联系酒店").await;
    let rows = requirement.rows_of("dayNumber hotelName status settlementPrice").await;
    let asked = |day, hotel, price| json!([day, hotel, "INQUIRING", price]);
    let agreed = json!([2, "云杉酒店", "CONFIRMED", 280]);
    let rivals = |day| [asked(day, "雪松客栈", 240), asked(day, "云杉酒店", 300)];
    assert_eq!(rows, json!([&rivals(1)[..], &[agreed], &rivals(3)].concat()));
    requirement.delete_row(id(&requirement.rows().await[3]["assignmentId"])).await.ok();

    let inquiry = requirement.ask(TWIN).await.ok();
    let offer = |price| by_link(&desk, &inquiry, json!({"reply": "PRICE", "price": price}));
    offer(500).await.ok();
    browser.visit(&format!("/requirements/{}", requirement.id)).await;
    browser.click_in("D3", "确认").await;
    browser.sees("¥500").await;
    offer(880).await.ok();
    browser.click("确认").await;
    browser.is_refused("每间 880 元").await;
    browser.click_in("D3", "确认").await;
    browser.sees("云杉酒店 标间 × 2 · ¥880 (询的是 2 间 · ¥300)").await;
    browser.click("确认").await;
    browser.sees("已确认成本 ¥2,320").await;

    browser.click_in("D1", "确认").await;
    for rival in ["雪松客栈 标间 × 2 · ¥240", "云杉酒店 标间 × 2 · ¥880 (询的是 2 间 · ¥300)"] {
        browser.field(rival).await.click().await.unwrap();
    }
    browser.click("确认").await;
    browser.sees("确认了 4 间，只需要 2 间").await;
    browser.click("完成配房").await;
    browser.click("已核对，确实如此安排").await;
    browser.click("仍然完成").await;

    open_row_menu(&browser, "D3", "填确认号").await;
    browser.fill("酒店确认号", "MINE").await;
    by_link(&desk, &inquiry, json!({"reply": "YES", "confirmationNo": "THEIRS"})).await.ok();
    browser.click("保存").await;
    browser.sees("已被改为：THEIRS").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_revise_commits_only_what_was_previewed() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let browser = Browser::signed_in(&desk, "entry").await;
    browser.visit(&format!("/requirements/{}/revise", requirement.id)).await;
    browser.fill("首晚日期", &desk.date(2)).await;
    let ctrl_enter = format!("{}{}", char::from(Key::Control), char::from(Key::Enter));
    browser.field("城市").await.send_keys(&ctrl_enter).await.unwrap();
    browser.sees("保留的房").await;
    assert_eq!(requirement.read().await["status"], "PROCESSING");

    requirement.place(&[TWIN.on(1, 2)]).await;
    browser.click("确认修改").await;
    browser.is_refused("修改了配房").await;
    browser.click("预览影响").await;
    browser.sees("云杉酒店").await;
    requirement.by(&desk.admin).revise(&desk.date(1), &["丽江"; 4]).await.ok();
    browser.click("确认修改").await;
    browser.is_refused("修改了行程").await;
    assert_eq!(browser.value("首晚日期").await, desk.date(2));
    assert_eq!(requirement.current().await.read().await["startDate"], desk.date(1));

    requirement.by(&desk.entry).cancel_order().await.ok();
    browser.visit(&format!("/requirements/{}", requirement.current().await.id)).await;
    browser.sees("订单已取消：").await;
    assert!(!browser.text("main").await.contains("未安排"));
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_hotels_open_page_shows_the_new_price_before_its_yes_counts() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[with(TWIN.on(1, 2), json!({"settlementPrice": 500}))]).await[0];
    let link = requirement.ask(TWIN).await.ok()["link"].as_str().unwrap().to_owned();
    let page = &link[link.find("/hotel/").unwrap()..];
    let browser = Browser::on_a_phone(&desk).await;
    browser.visit(page).await;
    browser.click("有房").await;
    browser.fill("备注", "含早").await;
    requirement.edit_row(row, json!({"settlementPrice": 300})).await.ok();
    browser.click("发送回复").await;
    browser.is_refused("修改了结算价").await;
    browser.sees("¥300").await;
    assert_eq!(requirement.rows().await[0]["reply"], Value::Null);
    browser.click("发送回复").await;
    browser.sees("已收到回复").await;

    requirement.confirm(1).await.ok();
    browser.visit(page).await;
    browser.fill("确认号", "YS-7").await;
    browser.click("补填确认号").await;
    browser.sees("确认号 YS-7").await;
    assert_eq!(requirement.rows_of("replyNote confirmationNo").await, json!([["含早", "YS-7"]]));
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_groups_page_shows_the_terms_and_plans_for_a_joiner_alone() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 5).await;
    group.post(&desk.owner, "/assignments", json!({"items": [TWIN.on(1, 1), INN.on(1, 1)]})).await.ok();
    let inquiry = group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    let offer = |price| by_link(&desk, &inquiry, json!({"reply": "PRICE", "price": price}));
    offer(4200).await.ok();
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit(&format!("/groups/{}", group.id)).await;
    browser.sees("酒店报价 ¥4,200").await;

    browser.click_in("云杉酒店", "确认这家").await;
    offer(420).await.ok();
    browser.click("确认这家").await;
    browser.is_refused("每间 420 元").await;
    browser.click("取消").await;
    browser.click_in("D1", "确认").await;
    browser.field("云杉酒店 标间 × 10 · ¥420 (询的是 10 间 · ¥300)").await.click().await.unwrap();
    browser.click("确认").await;
    browser.sees("已确认成本 ¥4,200").await;

    browser.click_in("D1", "选酒店").await;
    browser.field("云杉酒店 标间").await.click().await.unwrap();
    desk.enter(json!({"departureCode": group.code})).await;
    browser.click("保存配房").await;
    browser.is_refused("修改了团里的订单").await;
    browser.sees("还缺 2 间").await;
    browser.click("保存配房").await;
    browser.sees("云杉酒店 标间 × 2").await;
    browser.sees("已确认成本 ¥4,200").await;
    assert_eq!([desk.held(TWIN).await[0], desk.held(INN).await[0]], [10, 0]);

    browser.sign_in("entry").await;
    browser.visit(&format!("/groups/{}", group.id)).await;
    browser.click("更多").await;
    browser.click("整团改期").await;
    browser.fill("首晚日期", &desk.date(2)).await;
    browser.click("预览影响").await;
    browser.sees("保留的房").await;
    group.members[0].place(&[INN.on(2, 2)]).await;
    browser.click("确认修改").await;
    browser.is_refused("修改了配房").await;
    browser.click("预览影响").await;
    browser.sees("雪松客栈").await;
    browser.click("确认修改").await;
    browser.sees("改期后不再需要的房").await;
    browser.finish().await;
}
