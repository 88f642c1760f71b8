//! Around every request: its id, the wording of its error, its log line and its metrics.
//! Only the route's template is logged, never a path, a query or a body: they hold tokens and people's details.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use tracing::Instrument;

use super::{App, envelope};
use crate::db::{Error, Message};

const REQUEST_ID: &str = "x-request-id";

#[derive(Clone)]
pub struct RequestId(pub String);

/// In a response with an error, says how to show it in place of the JSON envelope.
#[derive(Clone)]
pub struct ShowError(pub Arc<dyn Fn(&Message) -> Response + Send + Sync>);

pub async fn around_request(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Response {
    let started = Instant::now();
    let id = request_id(request.headers());
    let in_english = wants_english(request.headers());
    let method = method_label(request.method());
    let route = request.extensions().get::<MatchedPath>().map_or("unknown", MatchedPath::as_str).to_owned();
    let span = tracing::info_span!("request", id);
    request.extensions_mut().insert(RequestId(id.clone()));

    let mut response = next.run(request).instrument(span.clone()).await;
    let mut code = i32::from(response.status().as_u16());
    if let Some(error) = response.extensions_mut().remove::<Arc<Error>>() {
        if let Error::Internal(_) | Error::Unavailable(_) | Error::OutcomeUnknown(_) = *error {
            tracing::error!(parent: &span, "{error}");
        }
        let message = app.catalogue.word(&error, &id);
        code = message.code;
        response = match response.extensions_mut().remove() {
            Some(ShowError(show)) => show(&message),
            None => envelope::failure(code, if in_english { &message.en } else { &message.zh }),
        };
    }
    if let Ok(id) = HeaderValue::try_from(id) {
        response.headers_mut().insert(REQUEST_ID, id);
    }

    let elapsed = started.elapsed();
    tracing::info!(parent: &span, method, route, code, ms = elapsed.as_millis());
    metrics::histogram!("holdfast_request_seconds", "method" => method, "route" => route.clone()).record(elapsed);
    metrics::counter!("holdfast_requests_total", "method" => method, "route" => route, "code" => code.to_string())
        .increment(1);
    response
}

/// The caller's own, if it is safe to log; otherwise a count from a random start.
fn request_id(headers: &HeaderMap) -> String {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| RandomState::new().hash_one(()).into());
    let is_plain = |id: &&str| {
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    match headers.get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain) {
        Some(id) => id.to_owned(),
        None => format!("{:016x}", NEXT.fetch_add(1, Ordering::Relaxed)),
    }
}

pub fn wants_english(headers: &HeaderMap) -> bool {
    let tag = headers.get("x-language").and_then(|tag| tag.to_str().ok()).unwrap_or_default();
    tag.split('-').next().is_some_and(|language| language.eq_ignore_ascii_case("en"))
}

/// A client can invent methods, and each label is a new time series.
fn method_label(method: &Method) -> &'static str {
    ["GET", "POST", "PUT", "DELETE"].into_iter().find(|known| method == known).unwrap_or("OTHER")
}
