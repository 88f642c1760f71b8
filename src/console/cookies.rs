//! The console signs in with a cookie, which a browser also sends when another site asks it to.

use axum::http::HeaderMap;
use axum::http::header::COOKIE;

use crate::db::Error;
use crate::http::Reply;

pub const SESSION: &str = "holdfast_session";

pub fn read<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    // As bytes: another application on this host may have set a cookie that is not ASCII.
    let mut cookies = headers.get_all(COOKIE).iter().flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    cookies.find_map(|cookie| str::from_utf8(cookie).ok()?.trim().strip_prefix(name)?.strip_prefix('='))
}

/// Another site's form cannot add a header, and its script would need a CORS permission, which is never given.
pub fn refuse_other_sites(headers: &HeaderMap) -> Reply<()> {
    let from_here = headers.get("sec-fetch-site").is_none_or(|site| site == "same-origin");
    if from_here && headers.contains_key("x-holdfast-console") { Ok(()) } else { Err(Error::named("FORBIDDEN", [])) }
}
