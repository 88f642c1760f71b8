//! Moving a trip, in a browser.

use serde_json::json;

use super::browser::Browser;
use super::desk::at_the_workbench;
use crate::house::asking::amendments::in_words;
use crate::house::support::{nights, open_tasks};
use crate::support::desk::{Desk, Room, with};

const TOWNS: [&str; 6] = ["甲镇", "乙镇", "丙镇", "丁镇", "戊镇", "己镇"];

/// An invented hotel, named after its town, with five twins at 200.
async fn hotel_in(desk: &Desk, town: &str) -> Room {
    let hotel = format!("select (stock.create_hotel(0, '{town}客栈', '{town}', 'sign') ->> 'hotelId')::bigint");
    let hotel: i64 = desk.sql.value(&hotel).await;
    let room_type = format!("select (stock.create_room_type(0, {hotel}, '标间', '标间') ->> 'roomTypeId')::bigint");
    let room = Room { hotel, room_type: desk.sql.value(&room_type).await };
    let week = json!({"from": desk.date(1), "to": desk.date(7)});
    desk.admin.put(&room.calendar_path(), with(week, json!({"total": 5, "settlementPrice": 200}))).await.ok();
    room
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_six_night_trip_moves_by_a_day_with_five_hotels_saying_yes_and_one_full() {
    let desk = Desk::start().await;
    let order = desk.enter(json!({"nights": nights(&TOWNS, 2)})).await;
    order.claim().await.ok();
    for (day, town) in (1..).zip(TOWNS) {
        order.place(&[hotel_in(&desk, town).await.on(day, 2)]).await;
        order.confirm(day).await.ok();
    }
    order.finalize().await.ok();

    let browser = Browser::signed_in(&desk, "entry").await;
    browser.visit(&format!("/requirements/{}/revise", order.id)).await;
    browser.fill("首晚日期", &desk.date(2)).await;
    browser.field("沿用原酒店").await.click().await.unwrap();
    browser.click("预览影响").await;
    browser.sees(&format!("己镇客栈 标间 × 2 {} → {} 5 不变 —", desk.date(6), desk.date(7))).await;
    browser.sees("当前角色不显示金额").await;
    browser.click("确认修改").await;
    browser.sees("等待改期的原预订").await;
    browser.finish().await;

    let order = order.current().await;
    let browser = at_the_workbench(&desk, &order).await;
    let phone = Browser::on_a_phone(&desk).await;
    for (day, town) in (1..).zip(TOWNS) {
        browser.click_in(town, "询房").await;
        let text = browser.value("询房内容").await;
        assert!(text.contains(&format!("{}改为{}", in_words(&desk, day), in_words(&desk, day + 1))), "{text}");
        browser.click("关闭").await;

        phone.visit(text[text.find("/hotel/").unwrap()..].lines().next().unwrap()).await;
        phone.sees(&format!("{} 改为 {}", &desk.date(day)[5..], &desk.date(day + 1)[5..])).await;
        let (answer, outcome) =
            if town == "丁镇" { ("满房", "已收到回复") } else { ("有房", "这些房已确认") };
        phone.click(answer).await;
        phone.click("发送回复").await;
        phone.sees(outcome).await;
    }
    phone.finish().await;

    browser.client.refresh().await.unwrap();
    browser.sees("已确认成本 ¥2,000").await;
    browser.sees(&format!("{} 还差 2 间未确认", &desk.date(5)[5..])).await;
    browser.sees("改期后不再需要的房").await;
    assert!(!browser.text("main").await.contains("等待改期的原预订"));
    let rows = order.rows().await;
    let left_over: Vec<_> = rows.iter().filter(|row| row["readOnly"] == true).map(|row| &row["hotelName"]).collect();
    assert_eq!(left_over, ["丁镇客栈"]);
    assert_eq!(open_tasks(&order).await, json!([]));
    desk.sql.assert_invariants().await;
    browser.finish().await;
}
