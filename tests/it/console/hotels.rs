//! The calendar and imports, in a browser.

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use tempfile::TempDir;

use super::browser::Browser;
use crate::support::desk::{Desk, TWIN};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_rate_sheet_is_previewed_mended_and_imported() {
    let desk = Desk::start().await;
    let folder = TempDir::new().unwrap();
    let sheet = |name: &str, price: &str| {
        let (path, from, to) = (folder.path().join(name), desk.date(1), desk.date(2));
        let text = format!("酒店,城市,房型,开始日期,结束日期,结算价,间数\n云杉酒店,丽江,标间,{from},{to},{price},7\n");
        std::fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let browser = Browser::signed_in(&desk, "revenue").await;
    browser.click("导入价格").await;
    let before = desk.fingerprint().await;
    browser.fill("表格文件", &sheet("wrong.csv", "400/450")).await;
    browser.sees("F2").await;
    assert!(!browser.find("[data-commits]").await.is_enabled().await.unwrap());

    browser.fill("表格文件", &sheet("mended.csv", "288")).await;
    browser.sees("修改 1 不变 0 有问题 0").await;
    assert_eq!(desk.fingerprint().await, before);
    browser.click("确认导入").await;
    browser.sees("导入完成").await;
    let totals: Vec<_> = desk.calendar(TWIN).await.iter().map(|night| night["total"].clone()).collect();
    assert_eq!(totals, [7, 7, 10]);
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_calendar_names_who_holds_a_night_and_is_changed_by_dragging() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.place(&[TWIN.on(2, 3)]).await;
    let browser = Browser::signed_in(&desk, "coordinator1").await;
    browser.visit(&format!("/hotels/{}?from={}", TWIN.hotel, desk.date(1))).await;
    let night = async |day| browser.find(&format!("[data-date='{}'] button", desk.date(day))).await;
    night(2).await.click().await.unwrap();
    browser.sees(&format!("{} 配房 询房中 房务一 3", requirement.read().await["orderNo"].as_str().unwrap())).await;
    browser.click("关闭").await;

    let over = |element| PointerAction::MoveToElement { element, duration: None, x: 0.0, y: 0.0 };
    let drag = MouseActions::new("mouse".into())
        .then(over(night(2).await))
        .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
        .then(over(night(3).await))
        .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
    browser.client.perform_actions(drag).await.unwrap();
    browser.fill("总房量", "2").await;
    browser.click("保存").await;
    browser.is_refused(&desk.date(2)).await;
    browser.fill("总房量", "3").await;
    browser.click("保存").await;
    browser.sees("满房 3/3 ¥300").await;
    let totals: Vec<_> = desk.calendar(TWIN).await.iter().map(|night| night["total"].clone()).collect();
    assert_eq!(totals, [10, 3, 3]);
    browser.finish().await;
}
