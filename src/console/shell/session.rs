//! The console's two cookies: the sign-in and the language. Scripts can read neither.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::{post, put};
use serde::Deserialize;

use super::words::Language;
use crate::core::sign_in;
use crate::db::Error;
use crate::http::client::Visitor;
use crate::http::cookies::{self, SESSION};
use crate::http::{Actor, App, EndedToken, Reply, input};

pub const BUYERS_SIGN_IN: &str = "/shop/sign-in";
const LANGUAGE: &str = "holdfast_language";
const SECONDS_A_YEAR: i64 = 365 * 24 * 3600;

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/session", post(sign_in).delete(sign_out)).route("/session/language", put(set_language))
}

pub fn language(headers: &HeaderMap) -> Language {
    if cookies::read(headers, LANGUAGE) == Some("en") { Language::English } else { Language::Chinese }
}

async fn sign_in(State(app): State<Arc<App>>, request: Request) -> Reply<Response> {
    cookies::refuse_other_sites(request.headers())?;
    let received = input::receive(request).await?;
    let token = sign_in::login(Visitor::admit(app, &received.head)?, received.input()?).await?.token;
    Ok(cookies::set(&received.head.headers, SESSION, &token, None))
}

async fn sign_out(State(app): State<Arc<App>>, request: Request) -> Reply<Response> {
    cookies::refuse_other_sites(request.headers())?;
    let (actor, headers) = (Actor::of(&app, &request), request.headers().clone());
    let ending = async {
        let actor = actor?;
        actor.call(&app.db, "core.sign_out", EndedToken::from(actor.token).into()).await
    };
    signed_out(&headers, SESSION, ending.await)
}

/// Removes a sign-in's cookie once its token has ended, as one that is refused has already.
pub fn signed_out(asked_with: &HeaderMap, cookie: &str, ending: Reply<String>) -> Reply<Response> {
    match ending {
        Ok(_) | Err(Error::Named(..) | Error::Refused(_)) => Ok(cookies::remove(asked_with, cookie)),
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
    let headers = &received.head.headers;
    Ok(if english {
        cookies::set(headers, LANGUAGE, "en", Some(SECONDS_A_YEAR))
    } else {
        cookies::remove(headers, LANGUAGE)
    })
}
