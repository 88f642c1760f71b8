//! From an empty database to a first administrator, and the address that links start with.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::console::browser::Browser;
use crate::console::crawl::Visitor;
use crate::support::desk::{Desk, TWIN, with};
use crate::support::{Answer, App, Caller, Database, Instance, PASSWORD, holdfast, succeed};

const PUBLIC_URL: &str = "select core.setting('core.public_url')";

fn token_of(server: &Instance) -> &str {
    let link = format!("{}/welcome/", server.base);
    server.banner.lines().find_map(|line| line.trim().strip_prefix(&link)).expect("a link is printed")
}

fn create(server: &Instance, token: &str, fields: Value) -> impl Future<Output = Answer> + use<> {
    let body = with(json!({"token": token, "username": "boss", "password": PASSWORD}), fields);
    Caller::anonymous(&server.base).with_header("host", "elsewhere.example").post("/v3/admin/auth/first-admin", body)
}

#[tokio::test]
async fn the_printed_links_make_one_administrator_between_them() {
    let database = Database::empty().await;
    let sql = database.connect().await;
    let expired = Instance::serve(&database.url, "");
    sql.advance_clock("25 hours").await;
    create(&expired, token_of(&expired), json!({})).await.refused(100003);

    let servers = [Instance::serve(&database.url, ""), Instance::serve(&database.url, "")];
    let tokens = servers.each_ref().map(token_of);
    assert!(tokens[0] != tokens[1] && tokens[0].len() == 64);
    let visitor = Visitor::new(&Caller::anonymous(&servers[1].base));
    let page = format!("/welcome/{}", tokens[0]);
    assert_eq!([visitor.open(&page).await.status, visitor.open("/welcome/guess").await.status], [200, 410]);
    let hostile = json!({"publicUrl": "https://elsewhere.example"});
    create(&servers[0], "guess", hostile).await.refused(100003);
    create(&servers[0], tokens[0], json!({"password": "short"})).await.refused_for("password");
    create(&servers[0], tokens[0], json!({"publicUrl": "example.com/x"})).await.refused(400);
    assert_eq!(sql.value::<String>(PUBLIC_URL).await, servers[1].base);

    let holder = database.connect().await;
    holder.run("select ops.set_setting('house.lock_wait', '30s')").await;
    holder.run("begin; select core.lock('core:users', 0)").await;
    let fields = |n| json!({"username": format!("boss{n}"), "publicUrl": "https://tours.example/"});
    let racers = [0, 1].map(|n| tokio::spawn(create(&servers[n], tokens[1 - n], fields(n))));
    sql.wait_for_waiters(2).await;
    holder.run("commit").await;
    let mut codes: Vec<i64> = join_all(racers).await.into_iter().map(|answer| answer.unwrap().code).collect();
    codes.sort_unstable();
    assert_eq!(codes, [200, 100003]);

    let username: String = sql.value("select username from core.app_user where id <> 0").await;
    let admin = Caller::anonymous(&servers[0].base).signed_in(&username, PASSWORD).await;
    assert_eq!(admin.get("/v3/admin/auth/me").await.ok()["role"], "SUPER_ADMIN");
    assert_eq!(visitor.open(&page).await.status, 410);
    assert!(!Instance::serve(&database.url, "").banner.contains("/welcome/"));
    assert_eq!(sql.value::<String>(PUBLIC_URL).await, "https://tours.example");
    assert!(servers.iter().all(|server| tokens.iter().all(|token| !server.log().contains(token))));
}

#[tokio::test]
async fn an_administrator_made_on_the_command_line_ends_the_link() {
    let database = Database::empty().await;
    let server = Instance::serve(&database.url, "");
    let mut add = holdfast();
    add.args(["user", "add", "chief", "--role", "SUPER_ADMIN"]);
    succeed(add.env("HOLDFAST_PASSWORD", PASSWORD).env("DATABASE_URL", &database.url));
    create(&server, token_of(&server), json!({})).await.refused(100003);
}

#[tokio::test]
async fn links_start_with_the_listening_address_and_warn_while_it_is_local() {
    let desk = Desk::start().await;
    assert!(desk.server.banner.contains("cannot open"), "{}", desk.server.banner);
    desk.sql.run("update core.installed_rules set checksum = 'older'").await;
    succeed(holdfast().arg("migrate").env("DATABASE_URL", &desk.database.url));
    let order = desk.claimed().await;
    order.place(&[TWIN.on(1, 2)]).await;
    assert!(order.ask(TWIN).await.ok()["link"].as_str().unwrap().starts_with(&desk.server.base));

    let workbench = format!("/requirements/{}", order.id);
    for (url, is_local) in [
        ("http://localhost:8080", true),
        ("http://[::1]:8080", true),
        ("http://192.168.1.5", true),
        ("https://127.example", false),
        ("https://tours.example", false),
    ] {
        desk.sql.set("core.public_url", url).await;
        assert_eq!(order.ask(TWIN).await.ok()["linkIsLocal"], is_local, "{url}");
        for (username, address) in [("coordinator1", &*workbench), ("fleet", "/dispatch"), ("revenue", "/campaigns")] {
            let page = Visitor::new(&desk.user(username).await).open(address).await;
            assert_eq!(page.html.contains("链接打不开"), is_local, "{address} with {url}");
        }
    }
}

#[tokio::test]
async fn an_administrators_home_is_the_list_until_nothing_is_left() {
    let app = App::start().await;
    let admin = app.user("admin").await;
    let left = async || {
        let steps = admin.get("/v3/admin/setup").await.ok()["steps"].take();
        let left = steps.as_array().unwrap().iter().filter(|step| step["state"] == "LEFT");
        left.map(|step| step["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(left().await, "address company phone alerts sms payment backups");
    assert_eq!(Visitor::new(&admin).open("/").await.location.as_deref(), Some("/setup"));

    app.sql.set("core.public_url", "https://tours.example/").await;
    app.sql.set("fleet.company_name", "示例旅行社").await;
    app.sql.set("fleet.contact_phone", "0000-0000000").await;
    app.sql.run(r#"select outbox.announce_partners('{"email": "smtp", "sms": "bridge"}')"#).await;
    assert_eq!(left().await, "payment backups");
    app.sql.set("ops.skipped_setup", "payment backups").await;
    assert_eq!(Visitor::new(&admin).open("/").await.location.as_deref(), Some("/today"));
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_link_leads_through_signing_in_to_the_list() {
    let mut app = App::start().await;
    app.sql.run("select core.disable_user(0, ops.user_id('admin'))").await;
    app.server = app.another_instance();
    let browser = Browser::on_a_phone(&app).await;
    browser.visit(&format!("/welcome/{}", token_of(&app.server))).await;
    browser.fill("姓名", "示例老板").await;
    browser.fill("用户名", "boss").await;
    browser.fill("密码", PASSWORD).await;
    browser.click("创建，然后登录").await;
    browser.sees("忘记密码").await;
    browser.finish().await;

    let browser = Browser::signed_in(&app, "boss").await;
    browser.sees("还有 7 项").await;
    browser.click_in("对外网址", "填写").await;
    browser.fill("对外网址", "https://tours.example").await;
    browser.click("保存").await;
    browser.sees("还有 6 项").await;
    browser.click_in("在线支付", "跳过").await;
    browser.sees("还有 5 项").await;
    browser.click_in("备份", "已安排").await;
    browser.sees("还有 4 项").await;
    browser.finish().await;
}
