//! The ways in which a token ends.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{App, CLUSTER, Caller, Database, Instance, PASSWORD, eventually, id, succeed};

const ME: &str = "/v3/admin/auth/me";
const OWN_ORDERS: &str = "/v3/sale/orders";

async fn buyer(admin: &Caller, phone: &str) -> Caller {
    let member = admin.post("/v3/admin/sale/members", json!({"phone": phone})).await.ok();
    let path = format!("/v3/admin/sale/members/{}/token", id(&member["memberId"]));
    admin.with_token(admin.post(&path, json!({"channel": "direct"})).await.ok()["token"].as_str().unwrap())
}

async fn program(admin: &Caller) -> Caller {
    admin.with_token(admin.post("/v3/admin/api-tokens", json!({"name": "程序"})).await.ok()["token"].as_str().unwrap())
}

async fn with_a_channel() -> (App, Caller) {
    let app = App::start().await;
    app.sql.run("select sale.create_channel(0, 'direct', '官网', 1, true)").await;
    let admin = app.user("admin").await;
    (app, admin)
}

#[tokio::test]
async fn after_a_restore_no_token_fits_whoever_gets_its_id() {
    let (app, admin) = with_a_channel().await;
    let dump = tempfile::NamedTempFile::new().unwrap();
    succeed(Command::new(CLUSTER.program("pg_dump")).args([&app.database.url, "-Fc", "--file"]).arg(dump.path()));
    let newcomers = async |admin: &Caller, role: &str, phone| {
        admin.post("/v3/admin/users", json!({"username": role, "password": PASSWORD, "role": role})).await.ok();
        (admin.signed_in(role, PASSWORD).await, buyer(admin, phone).await, program(admin).await)
    };
    let (clerk, first_buyer, first_program) = newcomers(&admin, "ORDER_ENTRY", "13600000001").await;

    let restored = Database::empty().await;
    succeed(Command::new(CLUSTER.program("pg_restore")).args(["--dbname", &restored.url]).arg(dump.path()));
    let server = Instance::serve(&restored.url, "");
    let (successor, ..) = newcomers(&admin.at(&server.base), "VEHICLE_MANAGER", "13600000002").await;
    assert_eq!(successor.id, clerk.id);
    clerk.at(&server.base).get(ME).await.refused(401);
    first_buyer.at(&server.base).get(OWN_ORDERS).await.refused(401);
    first_program.at(&server.base).get(ME).await.refused(401);
}

#[tokio::test]
async fn signing_out_ends_that_token_on_every_instance_and_no_other() {
    let (app, admin) = with_a_channel().await;
    let other = app.another_instance();
    let clerk = async || app.sign_in("entry", PASSWORD).await;
    let member = async || buyer(&admin, "13600000001").await;
    for (tokens, read, over_rest, in_browser, cookie) in [
        ([clerk().await, clerk().await, clerk().await], ME, "/v3/admin/auth/logout", "/session", "session"),
        (
            [member().await, member().await, member().await],
            OWN_ORDERS,
            "/v3/sale/auth/logout",
            "/shop/session",
            "buyer",
        ),
    ] {
        let [by_rest, by_cookie, kept] = tokens;
        by_rest.post(over_rest, Value::Null).await.ok();
        let cookie = format!("holdfast_{cookie}={}", by_cookie.token.as_ref().unwrap());
        let browser = app.anonymous().with_header("cookie", &cookie).with_header("x-holdfast-console", "1");
        for _twice in 0..2 {
            browser.delete(in_browser).await.ok();
        }
        for ended in [by_rest, by_cookie] {
            ended.at(&other.base).get(read).await.refused(401);
        }
        kept.get(read).await.ok();
    }
}

#[tokio::test]
async fn rotating_the_key_ends_every_token_with_no_restart() {
    let (app, admin) = with_a_channel().await;
    let (other, member, program) = (app.another_instance(), buyer(&admin, "13600000001").await, program(&admin).await);
    admin.post("/v3/admin/auth/rotate-key", Value::Null).await.ok();

    member.get(OWN_ORDERS).await.refused(401);
    for staff in [&admin, &program] {
        staff.at(&other.base).get(ME).await.refused(401);
    }
    let admin = app.anonymous().at(&other.base).signed_in("admin", PASSWORD).await;
    member.at(&other.base).get(OWN_ORDERS).await.refused(401);
    assert_eq!(admin.at(&app.server.base).get("/v3/admin/api-tokens").await.ok()["records"][0]["active"], false);

    let member = buyer(&admin, "13600000001").await;
    app.sql.run("select core.rotate_signing_key(0)").await;
    eventually("the instance reads the new key", async || member.get(OWN_ORDERS).await.code == 401).await;
}

#[tokio::test]
async fn no_request_acts_as_the_system() {
    let app = App::start().await;
    let begin = |user| {
        format!("select core.begin_request(id, credential_version, null, '', 0) from core.app_user where id = {user}")
    };
    app.sql.run(&begin(1)).await;
    assert!(app.sql.refusal(&begin(0)).await.message().starts_with("401"));
}
