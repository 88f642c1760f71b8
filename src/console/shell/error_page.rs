//! An error shown as a page, and not in the JSON envelope.

use std::sync::Arc;

use askama::Template;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::ACCEPT;
use axum::response::{IntoResponse, Redirect, Response};

use super::words::Language;
use super::{frame, session};
use crate::db::{Error, Message};
use crate::http::observe::ShowError;

/// A person gets a page, and a program the envelope.
pub async fn no_such_address(request: Request) -> Response {
    let error = Error::named("NO_SUCH_ROUTE", []);
    match request.headers().get(ACCEPT) {
        Some(accepted) if accepted.as_bytes().starts_with(b"text/html") => {
            ErrorPage::for_request(&request, true).carry(error)
        }
        _ => error.into_response(),
    }
}

pub struct ErrorPage {
    language: Language,
    address: String,
    /// Not for a hotel, a driver or a buyer, to whom the home page is of no use.
    for_staff: bool,
}

#[derive(Template)]
#[template(path = "shell/error.html")]
struct ErrorBody<'a> {
    language: Language,
    title: &'a str,
    message: &'a str,
    for_staff: bool,
}

impl ErrorPage {
    pub(super) fn for_request(request: &Request, for_staff: bool) -> Self {
        let address = request.uri().path_and_query().map_or("/", |address| address.as_str()).into();
        Self { language: session::language(request.headers()), address, for_staff }
    }

    pub(super) fn carry(self, error: Error) -> Response {
        let mut response = error.into_response();
        response.extensions_mut().insert(ShowError(Arc::new(move |refusal| self.show(refusal))));
        response
    }

    fn show(&self, refusal: &Message) -> Response {
        let (status, title) = match refusal.code {
            401 => {
                let next: String = form_urlencoded::byte_serialize(self.address.as_bytes()).collect();
                let sign_in = if self.for_staff { "/sign-in" } else { session::BUYERS_SIGN_IN };
                return Redirect::to(&format!("{sign_in}?next={next}")).into_response();
            }
            403 | 808090 | 808091 => (StatusCode::FORBIDDEN, "无权查看此页|This page is not for your role"),
            404 | 100001 | 808100 => (StatusCode::NOT_FOUND, "找不到这个页面|There is no such page"),
            100003 => (StatusCode::GONE, "链接已失效|This link has lapsed"),
            429 => (StatusCode::TOO_MANY_REQUESTS, "请稍后再试|Please wait a moment"),
            500 => (StatusCode::INTERNAL_SERVER_ERROR, "出错了|Something went wrong"),
            503 | 100503 => (StatusCode::SERVICE_UNAVAILABLE, "暂时无法打开|Not available just now"),
            _ => (StatusCode::BAD_REQUEST, "无法打开此页|This page cannot be opened"),
        };
        let language = self.language;
        let message = match language {
            _ if refusal.code == 404 => language.pick("请检查网址是否完整。|Check that the address is complete."),
            Language::Chinese => &refusal.zh,
            Language::English => &refusal.en,
        };
        let body = ErrorBody { language, title, message, for_staff: self.for_staff }.render();
        (status, body.and_then(|body| frame::bare(language, title, &body)).unwrap_or_default()).into_response()
    }
}
