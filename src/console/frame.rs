//! What goes around a page: the document, the menu and the security headers; and the page for an error.

use askama::Template;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::response::{IntoResponse, Redirect, Response};

use super::page::{Page, Render, template};
use super::view::View;
use super::words::Language;
use super::{assets, session, shop};
use crate::db::{Error, Message};

const POLICY: &str =
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

#[derive(Clone, Copy, PartialEq)]
pub enum Frame {
    Desk,
    Phone,
    Print,
    /// The content of a dialog, which a script fetches.
    Fragment,
}

#[derive(Template)]
#[template(path = "shell/document.html")]
struct Document<'a> {
    language: Language,
    title: &'a str,
    frame: Frame,
    extra_assets: &'a [&'a str],
    /// The business time zone's, such as `+08:00`.
    utc_offset: &'a str,
    sidebar: &'a str,
    body: &'a str,
}

#[derive(Template)]
#[template(path = "shell/sidebar.html")]
struct Sidebar<'a> {
    view: &'a View,
    entries: Vec<&'a Page>,
    current: &'a str,
}

pub fn menu<'a>(pages: &'a [Page], view: &View) -> impl Iterator<Item = &'a Page> {
    pages.iter().filter(|page| page.menu.is_some() && page.operation.is_some_and(|operation| view.may(operation)))
}

pub fn respond(pages: &[Page], page: &Page, view: &View) -> askama::Result<Response> {
    let mut body = (page.render)(view)?;
    if page.sends_links {
        let warning: Render = template!("shell/local_links.html");
        body.insert_str(0, &warning(view)?);
    }
    let sidebar = match page.frame {
        Frame::Fragment => return Ok(html(body)),
        Frame::Desk => Sidebar { view, entries: menu(pages, view).collect(), current: page.under }.render()?,
        Frame::Phone | Frame::Print => String::new(),
    };
    let now = view.data["now"].text();
    let document = Document {
        language: view.language,
        title: page.title,
        frame: page.frame,
        extra_assets: &page.assets,
        utc_offset: &now[now.len().saturating_sub("+08:00".len())..],
        sidebar: &sidebar,
        body: &body,
    };
    document.render().map(html)
}

fn html(text: String) -> Response {
    let headers = [
        (CONTENT_TYPE, "text/html; charset=utf-8"),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The address of a hotel's or a driver's page is a secret.
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, text).into_response()
}

/// Says that an error is to be shown as a page, and not in the JSON envelope.
#[derive(Clone)]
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

    /// For an address that no route has: a person gets a page, and a program the envelope.
    pub fn if_browsing(request: &Request) -> Option<Self> {
        let accepted = request.headers().get(ACCEPT)?.as_bytes();
        accepted.starts_with(b"text/html").then(|| Self::for_request(request, true))
    }

    pub(super) fn carry(self, error: Error) -> Response {
        let mut response = error.into_response();
        response.extensions_mut().insert(self);
        response
    }

    pub fn show(&self, refusal: &Message) -> Response {
        let (status, title) = match refusal.code {
            401 => {
                let next: String = form_urlencoded::byte_serialize(self.address.as_bytes()).collect();
                let sign_in = if self.for_staff { "/sign-in" } else { shop::SIGN_IN };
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
        let page = ErrorBody { language, title, message, for_staff: self.for_staff }.render().and_then(|body| {
            let frame = Frame::Phone;
            Document { language, title, frame, extra_assets: &[], utc_offset: "", sidebar: "", body: &body }.render()
        });
        (status, html(page.unwrap_or_default())).into_response()
    }
}
