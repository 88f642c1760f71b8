//! The console's two cookies: the sign-in and the language. Scripts can read neither.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::{ORIGIN, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use axum::routing::{post, put};
use serde::Deserialize;

use super::cookies::{self, SESSION};
use super::words::Language;
use crate::core::sign_in;
use crate::db::Error;
use crate::http::client::Visitor;
use crate::http::{App, Call, NoInput, Reply, envelope, input};

const LANGUAGE: &str = "holdfast_language";
const FOR_A_YEAR: &str = "; Max-Age=31536000";
const AT_ONCE: &str = "; Max-Age=0";

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/session", post(sign_in).delete(sign_out)).route("/session/language", put(set_language))
}

pub fn language(headers: &HeaderMap) -> Language {
    if cookies::read(headers, LANGUAGE) == Some("en") { Language::English } else { Language::Chinese }
}

async fn sign_in(State(app): State<Arc<App>>, request: Request) -> Reply<Response> {
    cookies::refuse_other_sites(request.headers())?;
    let received = input::receive(request).await?;
    let token = sign_in::login(Visitor::admit(app, &received.head)?, (), received.input()?).await?.token;
    Ok(setting(&received.head.headers, SESSION, &token, ""))
}

async fn sign_out(State(app): State<Arc<App>>, request: Request) -> Reply<Response> {
    cookies::refuse_other_sites(request.headers())?;
    let (call, headers) = (Call::from_headers(app, "core.sign_out", &request), request.headers().clone());
    signed_out(&headers, SESSION, async { call?.end_token((), NoInput {}).await }.await)
}

/// Removes a sign-in's cookie once its token has ended, as one that is refused has already.
pub fn signed_out(asked_with: &HeaderMap, cookie: &str, ending: Reply<()>) -> Reply<Response> {
    match ending {
        Ok(()) | Err(Error::Named(..) | Error::Refused(_)) => Ok(setting(asked_with, cookie, "", AT_ONCE)),
        Err(unfinished) => Err(unfinished),
    }
}

#[derive(Deserialize)]
struct LanguageIn {
    english: bool,
}

async fn set_language(request: Request) -> Reply<Response> {
    cookies::refuse_other_sites(request.headers())?;
    let received = input::receive(request).await?;
    let LanguageIn { english } = received.input()?;
    Ok(setting(&received.head.headers, LANGUAGE, "en", if english { FOR_A_YEAR } else { AT_ONCE }))
}

pub fn setting(asked_with: &HeaderMap, name: &str, value: &str, lifetime: &str) -> Response {
    // TLS ends at a proxy, so only the browser knows whether it is in use.
    let over_tls = asked_with.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    let secure = if over_tls { "; Secure" } else { "" };
    let cookie = format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{lifetime}");
    ([(SET_COOKIE, cookie)], envelope::success(&())).into_response()
}
