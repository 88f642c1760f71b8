//! The cookie, and what another site can and cannot do with it.

use reqwest::Method;
use serde_json::json;

use super::crawl::{Visitor, cookie_of};
use crate::support::desk::Desk;
use crate::support::{Answer, App, Caller, PASSWORD};

fn console(app: &App) -> Caller {
    app.anonymous().with_header("x-holdfast-console", "1")
}

#[tokio::test]
async fn the_token_is_only_ever_in_a_cookie_that_scripts_cannot_read() {
    let app = App::start().await;
    let credentials = json!({"username": "entry", "password": PASSWORD});
    let answer = console(&app).post("/session", credentials.clone()).await;
    let set = answer.headers["set-cookie"].to_str().unwrap().to_owned();
    let (cookie, attributes) = set.split_once("; ").unwrap();
    assert_eq!(attributes, "HttpOnly; SameSite=Lax; Path=/");
    assert!(answer.ok().is_null());

    let among_others = format!("theme=深色; {cookie}; x=1").into_bytes();
    let me = app.anonymous().request(Method::GET, "/v3/admin/auth/me").header("cookie", among_others);
    assert_eq!(Answer::to(me).await.ok()["username"], "entry");
    assert!(!app.server.log().contains(cookie.split_once('=').unwrap().1));

    let over_tls = console(&app).with_header("origin", "https://desk.example").post("/session", credentials).await;
    assert!(over_tls.headers["set-cookie"].to_str().unwrap().contains("; Secure;"));
    let signed_out = console(&app).delete("/session").await;
    assert!(signed_out.headers["set-cookie"].to_str().unwrap().starts_with("holdfast_session=; "));

    let wrong = console(&app).post("/session", json!({"username": "entry", "password": "not it at all"})).await;
    assert!(!wrong.headers.contains_key("set-cookie"));
    wrong.refused(401);
}

#[tokio::test]
async fn another_site_cannot_write_with_the_cookie_or_sign_anyone_in() {
    let desk = Desk::start().await;
    let requirement = desk.pooled().await;
    let browser = desk.anonymous().with_header("cookie", &cookie_of(&desk.owner));
    let script = browser.with_header("x-holdfast-console", "1");
    let before = desk.fingerprint().await;
    for forged in [
        browser.clone(),
        script.with_header("sec-fetch-site", "cross-site"),
        script.with_header("sec-fetch-site", "same-site"),
    ] {
        requirement.by(&forged).claim().await.refused(403);
        forged.post("/session", json!({"username": "admin", "password": PASSWORD})).await.refused(403);
        forged.delete("/session").await.refused(403);
    }
    assert_eq!(desk.fingerprint().await, before);

    let asking_leave =
        browser.request(Method::OPTIONS, &requirement.path("/claim")).header("origin", "https://x.example");
    assert!(!asking_leave.send().await.unwrap().headers().contains_key("access-control-allow-origin"));
    requirement.by(&script.with_header("sec-fetch-site", "same-origin")).claim().await.ok();
}

#[tokio::test]
async fn a_lapsed_sign_in_leads_to_the_form_and_back() {
    let desk = Desk::start().await;
    let visitor = Visitor::new(&desk.owner);
    assert_eq!(visitor.open("/").await.location.as_deref(), Some("/today"));
    desk.admin.post(&format!("/v3/admin/users/{}/disable", desk.owner.id), json!({})).await.ok();
    for visitor in [visitor, Visitor::new(&desk.anonymous())] {
        let location = visitor.open("/mine?city=a&page=2").await.location;
        assert_eq!(location.as_deref(), Some("/sign-in?next=%2Fmine%3Fcity%3Da%26page%3D2"));
    }
}
