//! Dispatch, the driver's page and the anomaly desk, in a browser.

use serde_json::json;

use super::browser::Browser;
use crate::fleet::Fleet;
use crate::support::partner::{Manner, Service};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_manager_retries_a_failed_notice_and_the_driver_accepts_on_a_phone() {
    let fleet = Fleet::start().await;
    let browser = Browser::signed_in(&fleet, "fleet").await;
    browser.click("司机").await;
    browser.click("添加司机").await;
    browser.fill("姓名", "示例司机甲").await;
    browser.fill("手机号", "139 0000 0001").await;
    browser.click("保存").await;
    browser.sees("13900000001").await;
    browser.click("车辆").await;
    browser.click("添加车辆").await;
    browser.fill("车牌号", "云P00001").await;
    browser.fill("座位数", "7").await;
    browser.click("保存").await;
    browser.sees("云P00001").await;

    fleet.partner.next(Service::Messages, [Manner::Refuse]);
    browser.click("派单").await;
    browser.click("新建派单").await;
    browser.fill("司机", "示例司机甲").await;
    browser.fill("车辆", "云P00001").await;
    browser.fill("开始日期", "2090-10-01").await;
    browser.fill("结束日期", "2090-10-03").await;
    browser.click("派单并通知").await;
    browser.sees("发送失败 待答复").await;
    browser.click("重试").await;
    browser.click("重试").await;
    browser.sees("已发出 待答复").await;
    let sent = fleet.partner.records(Service::Messages).pop().unwrap();
    assert_eq!(fleet.partner.calls(Service::Messages).len(), 2);

    let phone = Browser::on_a_phone(&fleet).await;
    let text = sent["text"].as_str().unwrap();
    phone.visit(&text[text.rfind("/driver/").unwrap()..]).await;
    phone.sees("2090-10-03").await;
    phone.click("接受").await;
    phone.sees("您已接受这趟行程").await;
    phone.finish().await;
    browser.visit("/dispatch?from=2090-10-01").await;
    browser.sees("已发出 已接受").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_ambiguous_notice_is_checked_and_its_anomaly_settled_with_no_second_send() {
    let fleet = Fleet::start().await;
    fleet.partner.hide_log(true);
    let hold = fleet.tried(Manner::LoseReply).await;
    let browser = Browser::signed_in(&fleet, "fleet").await;
    browser.sees("结果未知").await;
    assert!(!browser.text("#waiting").await.contains("重试"));
    browser.click("核对").await;
    browser.click("核对").await;
    browser.sees("没有重发").await;
    browser.click("关闭").await;

    browser.click("异常").await;
    browser.click("结果未知").await;
    browser.sees("对方是否已经执行").await;
    browser.click("我来处理").await;
    browser.sees("负责人 车务").await;
    browser.field("已办成").await.click().await.unwrap();
    browser.fill("依据", "司机说已收到").await;
    browser.click("登记结果").await;
    browser.sees("处理人 车务").await;
    browser.finish().await;

    assert_eq!(hold.status().await["deliveryStatus"], "SENT");
    assert_eq!(fleet.partner.calls(Service::Messages).len(), 1);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_open_dialog_overwrites_no_colleagues_edit_of_a_driver_or_a_vehicle() {
    let fleet = Fleet::start().await;
    fleet.hold().await;
    let (browser, colleague) = (Browser::signed_in(&fleet, "fleet").await, fleet.user("admin").await);
    browser.visit("/drivers").await;
    browser.click("编辑").await;
    browser.fill("姓名", "示例司机乙").await;
    colleague.put("/admin/fleet/drivers/1", json!({"phone": "19900000077"})).await.ok();
    browser.click("保存").await;
    browser.sees("示例司机乙 19900000077").await;

    browser.visit("/vehicles").await;
    browser.click("编辑").await;
    browser.fill("座位数", "9").await;
    colleague.put("/admin/fleet/vehicles/1", json!({"plate": "云P77777", "seats": 19})).await.ok();
    browser.click("保存").await;
    browser.is_refused("座位数").await;
    assert_eq!([browser.value("车牌号").await, browser.value("座位数").await], ["云P77777", "9"]);
    browser.click("保存").await;
    browser.sees("云P77777 9 在用").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_holds_open_dialogs_notice_an_answer_a_call_and_new_dates() {
    let fleet = Fleet::start().await;
    let hold = fleet.hold_for_an_order().await;
    let browser = Browser::signed_in(&fleet, "fleet").await;
    browser.visit("/dispatch/holds/1").await;
    browser.click("改派").await;
    fleet.answer_by_link(&hold, "ACCEPTED").await;
    browser.click("改派并通知").await;
    browser.is_refused("已接受").await;
    assert_eq!(hold.read().await["assignmentStatus"], "ACCEPTED");
    browser.click("改派并通知").await;
    browser.sees("司机答复 待答复").await;

    let colleague = fleet.user("admin").await;
    let call = |answer| {
        colleague.post("/admin/fleet/assignments/1/calls", json!({"notificationGeneration": 2, "answer": answer}))
    };
    browser.click("登记电话").await;
    browser.fill("备注", "七点到").await;
    call(None).await.ok();
    browser.click("登记").await;
    browser.is_refused("电话记录").await;
    browser.click("登记").await;
    browser.sees("备注 七点到").await;

    fleet.move_the_order("2090-10-05").await;
    browser.click("日期不变").await;
    fleet.move_the_order("2090-10-06").await;
    browser.click("确认不变").await;
    browser.is_refused("2090-10-06").await;
    browser.click("确认不变").await;
    browser.sees("订单改期后确认日期不变").await;

    browser.click("取消派单").await;
    browser.fill("原因", "客人改期").await;
    call(Some("ACCEPTED")).await.ok();
    browser.click("确认取消").await;
    browser.is_refused("已接受").await;
    browser.click("确认取消").await;
    browser.sees("备注 客人改期").await;
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_hold_follows_its_order_to_the_new_dates() {
    let fleet = Fleet::start().await;
    let hold = fleet.hold_for_an_order().await;
    fleet.move_the_order("2090-10-05").await;
    let browser = Browser::signed_in(&fleet, "fleet").await;
    browser.visit("/dispatch/holds/1").await;
    browser.click("改日期").await;
    assert_eq!([browser.value("开始日期").await, browser.value("结束日期").await], ["2090-10-05", "2090-10-07"]);
    browser.click("改期并通知").await;
    browser.sees("10-01 – 10-03 → 10-05 – 10-07").await;
    assert_eq!(hold.read().await["orderMoved"], false);
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn giving_up_a_notice_speaks_of_the_driver_and_leaves_the_hold_waiting() {
    let fleet = Fleet::start().await;
    fleet.sql.set("outbox.retry_budget", "0").await;
    fleet.tried(Manner::Refuse).await;
    let browser = Browser::signed_in(&fleet, "fleet").await;
    browser.visit("/anomalies/1").await;
    browser.sees("司机还不知道").await;
    assert!(!browser.text("main").await.contains("退款"));
    browser.click("指派").await;
    fleet.user("admin").await.post("/v3/admin/ops/anomalies/1/assign", json!({})).await.ok();
    browser.fill("负责人", "车务").await;
    browser.click("保存").await;
    browser.is_refused("负责人").await;
    browser.click("保存").await;
    browser.sees("负责人 车务").await;

    browser.field("没有办成，不再办理").await.click().await.unwrap();
    browser.fill("依据", "号码是空号").await;
    browser.click("登记结果").await;
    browser.sees("处理人 车务").await;
    browser.visit("/dispatch").await;
    assert!(browser.text("#waiting").await.contains("司机未获通知"));
    browser.finish().await;
}
