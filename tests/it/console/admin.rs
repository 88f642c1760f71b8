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

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_open_set_up_page_shows_what_it_would_overwrite_and_undoes_no_skip() {
    let app = App::start().await;
    let setting = async |name| app.sql.value::<String>(&format!("select core.setting('{name}')")).await;
    app.sql.set("fleet.company_name", "示例旅行社").await;
    let browser = Browser::signed_in(&app, "admin").await;
    browser.visit("/setup").await;
    browser.sees("公司名称 示例旅行社").await;
    browser.click_in("公司名称", "填写").await;
    assert_eq!(browser.value("公司名称").await, "示例旅行社");
    browser.click("取消").await;

    for (label, name, theirs, mine) in [
        ("对外网址", "core.public_url", "https://theirs.example.com", "https://mine.example.com"),
        ("公司名称", "fleet.company_name", "示例甲社", "示例乙社"),
        ("联系电话", "fleet.contact_phone", "19900000011", "19900000012"),
    ] {
        browser.click_in(label, "填写").await;
        browser.fill(label, mine).await;
        app.sql.set(name, theirs).await;
        browser.click("保存").await;
        browser.is_refused(&format!("修改了{label}")).await;
        browser.sees(&format!("已被改为：{theirs}")).await;
        assert_eq!(setting(name).await, theirs);
        app.sql.set("ops.skipped_setup", name).await;
        browser.click("保存").await;
        browser.sees(&format!("{label} {mine}")).await;
    }

    app.sql.set("ops.skipped_setup", "hotels").await;
    browser.click("已安排").await;
    browser.is_refused("修改了跳过的事项").await;
    browser.click("已安排").await;
    browser.sees("另一台机器 不再提醒").await;
    assert_eq!(setting("ops.skipped_setup").await, "hotels backups");
    browser.finish().await;
}
