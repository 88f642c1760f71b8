//! The one form of every JSON reply.

use std::sync::Arc;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::db::Error;

#[derive(Serialize)]
struct Envelope<'a, T> {
    code: i32,
    message: &'a str,
    data: T,
    success: bool,
}

pub fn success(data: &impl Serialize) -> Response {
    render(StatusCode::OK, &Envelope { code: 200, message: "成功", data, success: true })
}

/// A six-digit business code goes out as HTTP 200; any other code is its own status.
pub fn failure(code: i32, message: &str) -> Response {
    let status = u16::try_from(code).ok().and_then(|code| StatusCode::from_u16(code).ok()).unwrap_or(StatusCode::OK);
    let mut response = render(status, &Envelope { code, message, data: (), success: false });
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

fn render(status: StatusCode, envelope: &impl Serialize) -> Response {
    let headers =
        [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    match serde_json::to_vec(envelope) {
        Ok(json) => {
            (status, headers.map(|(name, value)| (name, HeaderValue::from_static(value))), json).into_response()
        }
        Err(cause) => Error::internal(cause).into_response(),
    }
}

/// The error rides out to `observe`, which knows the caller's language and words it.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let mut response = StatusCode::INTERNAL_SERVER_ERROR.into_response();
        response.extensions_mut().insert(Arc::new(self));
        response
    }
}
