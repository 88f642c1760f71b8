//! Guessing is slowed for the guesser, and not for the owner.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::from;
use crate::support::{Answer, App, Caller, PASSWORD};

async fn login(caller: &Caller, name: &str, password: &str) -> Answer {
    caller.post("/v3/admin/auth/login", json!({"username": name, "password": password})).await
}

async fn guess_until_paused(caller: &Caller) {
    for _ in 0..5 {
        login(caller, "finance", "a guess").await.refused(401);
    }
    login(caller, "finance", PASSWORD).await.refused(429);
}

#[tokio::test]
async fn a_stranger_cannot_lock_an_account_and_a_reset_lifts_a_pause() {
    let app = App::start().await;
    app.sql.stop_clock("now").await;
    guess_until_paused(&from(&app, "2001:db8::1")).await;
    for same_client in ["2001:db8::2", "192.0.2.9, 2001:db8::3", "[2001:db8::4]:80, 127.0.0.2"] {
        login(&from(&app, same_client), "finance", PASSWORD).await.refused(429);
    }
    let office = from(&app, "192.0.2.1");
    let user = login(&office, "finance", PASSWORD).await.ok()["userId"].take();

    guess_until_paused(&office).await;
    let (admin, reset) = (app.user("admin").await, format!("/v3/admin/users/{}/password", user.as_str().unwrap()));
    admin.post(&reset, json!({"password": " ".repeat(8)})).await.refused_for("password");
    admin.post(&reset, json!({"password": PASSWORD})).await.ok();
    login(&office, "finance", PASSWORD).await.ok();

    // Many guessers at once shut out new clients, and not those that the owner uses.
    for guesser in 0..20 {
        login(&from(&app, &format!("198.51.100.{guesser}")), "finance", "a guess").await.refused(401);
    }
    login(&from(&app, "198.51.100.99"), "finance", PASSWORD).await.refused(429);
    login(&office, "finance", PASSWORD).await.ok();
}

#[tokio::test]
async fn only_a_trusted_proxy_may_say_who_is_calling() {
    let app = App::with_config(r#"trusted_proxies = ["203.0.113.0/24"]"#).await;
    app.sql.stop_clock("now").await;
    guess_until_paused(&from(&app, "192.0.2.1")).await;
    login(&from(&app, "192.0.2.2"), "finance", PASSWORD).await.refused(429);
}

#[tokio::test]
async fn one_client_gets_only_so_many_guesses_at_any_names() {
    let app = App::start().await;
    let guess = |address| from(&app, address).post("/v3/sale/auth/login", json!({"phone": "1", "code": "1"}));
    let answers = join_all((0..200).map(|_| guess("192.0.2.1"))).await;
    let admitted = answers.iter().filter(|answer| answer.code != 429).count();
    assert!((60..150).contains(&admitted), "{admitted}");
    guess("192.0.2.2").await.refused(400);
}

#[tokio::test]
async fn a_client_with_no_token_opens_only_so_many_pages() {
    let app = App::with_config("visits_per_client_per_second = 1").await;
    let open = async |address| from(&app, address).request(Method::GET, "/shop/sign-in").send().await.unwrap().status();
    let statuses = join_all(["192.0.2.1"; 100].map(open)).await;
    let count = |wanted| statuses.iter().filter(|status| **status == wanted).count();
    assert!(count(200) >= 20 && count(429) > 0 && count(200) + count(429) == 100, "{statuses:?}");
    assert_eq!(open("192.0.2.2").await, 200);
}
