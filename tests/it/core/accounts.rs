use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{App, PASSWORD, id};

const ME: &str = "/v3/admin/auth/me";
const LOGIN: &str = "/v3/admin/auth/login";

#[tokio::test]
async fn a_change_of_access_ends_tokens_on_every_instance() {
    let app = App::start().await;
    let (other, admin) = (app.another_instance(), app.user("admin").await);
    let account = json!({"username": "新人", "password": PASSWORD, "displayName": "示例新人", "role": "FINANCE"});
    let user = format!("/v3/admin/users/{}", id(&admin.post("/v3/admin/users", account.clone()).await.ok()["userId"]));
    admin.post("/v3/admin/users", account).await.refused_for("username");

    for (method, rest, body) in [
        (Method::PUT, "", json!({"role": "ORDER_ENTRY"})),
        (Method::POST, "/password", json!({"password": PASSWORD})),
        (Method::POST, "/disable", Value::Null),
    ] {
        let signed_in = app.sign_in("新人", PASSWORD).await.at(&other.base);
        assert_eq!(signed_in.get(ME).await.ok()["displayName"], "示例新人");
        admin.send(method, &format!("{user}{rest}"), body).await.ok();
        signed_in.get(ME).await.refused(401);
    }
    app.anonymous().post(LOGIN, json!({"username": "新人", "password": PASSWORD})).await.refused(401);
    admin.post(&format!("{user}/enable"), Value::Null).await.ok();
    app.sign_in("新人", PASSWORD).await.get(ME).await.ok();
    admin.post(&format!("/v3/admin/users/{}/disable", admin.id), Value::Null).await.refused(400);
}

#[tokio::test]
async fn a_password_given_in_place_of_its_hash_is_not_stored() {
    let app = App::start().await;
    let refusal = app.sql.refusal("select core.create_user(0, '新人', null, 'FINANCE', 'open sesame')").await;
    assert!(refusal.message().contains("passwordHash"), "{refusal}");
}

#[tokio::test]
async fn changing_your_own_password_needs_the_old_one() {
    let app = App::start().await;
    let lead = app.user("lead").await;
    let change = |old, new| lead.post("/v3/admin/auth/password", json!({"oldPassword": old, "newPassword": new}));
    change("wrong one", "a new password").await.refused_for("oldPassword");
    change(PASSWORD, "short").await.refused_for("newPassword");
    change(PASSWORD, "a new password").await.ok();
    lead.get(ME).await.refused(401);
    app.sign_in("LEAD", "a new password").await.get(ME).await.ok();
}

#[tokio::test]
async fn guessing_is_slowed_alike_for_known_and_unknown_names() {
    let app = App::start().await;
    app.sql.stop_clock("now").await;
    let login = |name: &str, password| app.anonymous().post(LOGIN, json!({"username": name, "password": password}));
    for name in ["finance", "nobody"] {
        for _ in 0..5 {
            assert_eq!(login(name, "a guess").await.refused(401), "用户名或密码不正确");
        }
        login(name, PASSWORD).await.refused(429);
    }
    login("lead", PASSWORD).await.ok();
    login("system", PASSWORD).await.refused(401);
    app.sql.advance_clock("3s").await;
    login("finance", PASSWORD).await.ok();
}

#[tokio::test]
async fn an_api_token_acts_as_its_user_until_it_is_revoked() {
    let app = App::start().await;
    let admin = app.user("admin").await;
    let wanted = json!({"userId": app.user("entry").await.id, "name": "订单系统"});
    let made = admin.with_header("idempotency-key", "k").post("/v3/admin/api-tokens", wanted).await.ok();
    let program = app.anonymous().with_token(made["token"].as_str().unwrap());

    assert_eq!(program.get(ME).await.ok()["role"], "ORDER_ENTRY");
    assert_eq!(app.sql.count("core.stored_reply").await, 0, "a reply with a token is never stored");
    admin.delete(&format!("/v3/admin/api-tokens/{}", id(&made["tokenId"]))).await.ok();
    program.get(ME).await.refused(401);
    assert_eq!(admin.get("/v3/admin/api-tokens").await.ok()["records"][0]["active"], false);
}

#[tokio::test]
async fn a_token_is_good_only_whole_and_for_its_own_database() {
    let app = App::start().await;
    let admin = app.user("admin").await;
    let token = admin.token.clone().unwrap();
    let (signed, _) = token.rsplit_once('.').unwrap();
    for broken in ["", "x", &format!("{signed}."), &token[..token.len() - 2]] {
        admin.with_token(broken).get(ME).await.refused(401);
    }
    app.sql.run("update core.signing_key set secret = sha256(secret)").await;
    admin.at(&app.another_instance().base).get(ME).await.refused(401);
}
