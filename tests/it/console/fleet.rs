//! Dispatch, the driver's page and the anomaly desk, in a browser.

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
