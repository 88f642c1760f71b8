//! Pages sign in with a cookie, which a browser also sends when another site asks it to.

use axum::http::HeaderMap;
use axum::http::header::{COOKIE, ORIGIN, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};

use super::{Reply, envelope};
use crate::db::Error;

pub const SESSION: &str = "holdfast_session";

pub fn read<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    // Cut as bytes: another application on this host may have set a cookie that is not UTF-8.
    let pairs = headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    let mut cookies = pairs.filter_map(|pair| Cookie::parse(str::from_utf8(pair).ok()?).ok());
    cookies.find(|cookie| cookie.name() == name)?.value_raw()
}

/// A success that sets a cookie which scripts cannot read. With no lifetime, it lasts until the browser closes.
pub fn set(asked_with: &HeaderMap, name: &str, value: &str, lifetime_seconds: Option<i64>) -> Response {
    // TLS ends at a proxy, so only the browser knows whether it is in use.
    let over_tls = asked_with.get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    let cookie = Cookie::build((name, value)).path("/").http_only(true).same_site(SameSite::Lax).secure(over_tls);
    let mut cookie = cookie.build();
    cookie.set_max_age(lifetime_seconds.map(Duration::seconds));
    ([(SET_COOKIE, cookie.to_string())], envelope::success(&())).into_response()
}

pub fn remove(asked_with: &HeaderMap, name: &str) -> Response {
    set(asked_with, name, "", Some(0))
}

/// Another site's form cannot add a header, and its script would need a CORS permission, which is never given.
pub fn refuse_other_sites(headers: &HeaderMap) -> Reply<()> {
    let from_here = headers.get("sec-fetch-site").is_none_or(|site| site == "same-origin");
    if from_here && headers.contains_key("x-holdfast-console") { Ok(()) } else { Err(Error::named("FORBIDDEN", [])) }
}
