//! Accounts and settings, in a browser.

use super::browser::Browser;
use crate::support::{App, PASSWORD};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_administrator_makes_a_user_and_a_token_that_works() {
    let app = App::start().await;
    let browser = Browser::signed_in(&app, "admin").await;
    browser.click("用户").await;
    browser.click("新建用户").await;
    browser.fill("姓名", "示例程序").await;
    browser.fill("用户名", "robot").await;
    browser.fill("角色", "录单").await;
    browser.fill("初始密码", "short").await;
    browser.click("保存").await;
    browser.is_refused("初始密码 至少需要 8 个字符").await;
    assert_eq!(browser.value("姓名").await, "示例程序");
    browser.fill("初始密码", "long enough now").await;
    browser.click("保存").await;
    browser.sees("示例程序 robot 录单").await;

    browser.click("API 令牌").await;
    browser.click("新建令牌").await;
    browser.fill("名称", "订单同步").await;
    browser.fill("身份", "示例程序").await;
    browser.click("创建").await;
    let robot = app.anonymous().with_token(&browser.value("令牌").await);
    assert_eq!(robot.get("/v3/admin/auth/me").await.ok()["username"], "robot");

    browser.click("关闭").await;
    browser.click("吊销").await;
    browser.click("吊销").await;
    browser.sees("已失效").await;
    robot.get("/v3/admin/auth/me").await.refused(401);
    browser.finish().await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn signing_in_leads_to_no_other_site_and_a_lapsed_sign_in_keeps_the_form() {
    let app = App::start().await;
    let browser = Browser::on_a_phone(&app).await;
    // To a browser, this server under another name is another site.
    let elsewhere = app.server.base.replace("127.0.0.1", "localhost");
    browser.visit(&format!("/sign-in?next={elsewhere}/sign-in")).await;
    browser.fill("用户名", "revenue").await;
    browser.fill("密码", PASSWORD).await;
    browser.click("登录").await;
    browser.click("新建酒店").await;
    assert_eq!(browser.client.current_url().await.unwrap().as_str(), format!("{}/hotels", app.server.base));
    assert_eq!(browser.client.execute("return document.cookie", Vec::new()).await.unwrap(), "");

    browser.fill("酒店名称", "示例酒店").await;
    browser.fill("城市", "大理").await;
    browser.client.delete_all_cookies().await.unwrap();
    browser.click("保存").await;
    browser.is_refused("在新标签页登录").await;
    assert_eq!(browser.value("酒店名称").await, "示例酒店");
    browser.finish().await;
}
