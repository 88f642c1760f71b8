//! The simulated partner's side of the bridge protocol.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::header::RETRY_AFTER;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Manner, Service, Shared};

const LONGEST_STALL: Duration = Duration::from_secs(120);

type Partner = State<Arc<Shared>>;

pub fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/availability", get(availability))
        .route("/{collection}", post(write))
        .route("/{collection}/{key}", get(look_up))
        .route("/{collection}/{key}/{verb}", post(undo))
        .merge(super::pages::routes())
        .with_state(shared)
}

fn service_of(collection: &str) -> Result<Service, StatusCode> {
    match collection {
        "messages" => Ok(Service::Messages),
        "reservations" => Ok(Service::Reservations),
        "payments" => Ok(Service::Payments),
        "refunds" => Ok(Service::Refunds),
        "webhooks" => Ok(Service::Webhooks),
        _ => Err(StatusCode::NOT_FOUND),
    }
}

fn check_signature(shared: &Shared, headers: &HeaderMap, body: &[u8]) -> Result<(), StatusCode> {
    shared.signer.verifies(headers, body).then_some(()).ok_or(StatusCode::UNAUTHORIZED)
}

fn signed_body(shared: &Shared, headers: &HeaderMap, body: &[u8]) -> Result<Value, StatusCode> {
    check_signature(shared, headers, body)?;
    let mut body = Value::Object(serde_json::from_slice(body).map_err(|_| StatusCode::BAD_REQUEST)?);
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    if body["key"].is_null() {
        body["key"] = json!(header("webhook-id"));
    } else if body["key"].as_str() != header("idempotency-key") {
        return Err(StatusCode::BAD_REQUEST);
    }
    Ok(body)
}

async fn write(
    State(shared): Partner,
    Path(collection): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, StatusCode> {
    Ok(treat(&shared, service_of(&collection)?, signed_body(&shared, &headers, &body)?).await)
}

async fn undo(
    State(shared): Partner,
    Path((collection, key, verb)): Path<(String, String, String)>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, StatusCode> {
    let (service, field) = match (collection.as_str(), verb.as_str()) {
        ("reservations", "cancel") => (Service::Cancellations, "reservation_key"),
        ("payments", "close") => (Service::Closures, "payment_key"),
        _ => return Err(StatusCode::NOT_FOUND),
    };
    let mut body = signed_body(&shared, &headers, &body)?;
    body[field] = json!(key);
    Ok(treat(&shared, service, body).await)
}

async fn availability(
    State(shared): Partner,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, StatusCode> {
    check_signature(&shared, &headers, b"")?;
    Ok(treat(&shared, Service::Availability, json!(query)).await)
}

async fn look_up(
    State(shared): Partner,
    Path((collection, key)): Path<(String, String)>,
    headers: HeaderMap,
) -> Result<Json<Value>, StatusCode> {
    check_signature(&shared, &headers, b"")?;
    let record = shared.books().look_up(service_of(&collection)?, &key).ok_or(StatusCode::NOT_FOUND)?;
    Ok(Json(json!({"status": record["status"], "reference": record["reference"], "amount": record["amount"]})))
}

async fn treat(shared: &Shared, service: Service, body: Value) -> Response {
    let released = shared.released.notified();
    let (manner, delay, done) = {
        let mut books = shared.books();
        let (manner, delay) = books.receive(service, &body);
        let done = match manner {
            Manner::Accept | Manner::LoseReply | Manner::Hold => books.act(service, &body),
            _ => books.refuse(service, &body),
        };
        (manner, delay, done)
    };
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }

    match manner {
        Manner::Accept | Manner::Refuse => {}
        Manner::Hold => drop(tokio::time::timeout(LONGEST_STALL, released).await),
        Manner::Stall => {
            tokio::time::sleep(LONGEST_STALL).await;
            hang_up();
        }
        Manner::Drop | Manner::LoseReply => hang_up(),
        Manner::Fail => return (StatusCode::INTERNAL_SERVER_ERROR, "simulated fault").into_response(),
        Manner::Throttle(seconds) => {
            let wait = AppendHeaders(seconds.map(|seconds| (RETRY_AFTER, seconds)));
            return (StatusCode::TOO_MANY_REQUESTS, wait, "simulated rate limit").into_response();
        }
        Manner::Garble => return garble(&shared.secret),
    }
    match done {
        Ok(mut reply) => {
            if service == Service::Payments {
                let key = body["key"].as_str().unwrap_or_default();
                reply["pay_url"] = json!(format!("http://{}/pay/{key}", shared.address));
            }
            Json(reply).into_response()
        }
        Err(reason) => (StatusCode::UNPROCESSABLE_ENTITY, format!("simulated partner: {reason}")).into_response(),
    }
}

/// A handler can only reply, so this unwinds the connection's task, without the noise of a panic.
fn hang_up() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

fn garble(secret: &str) -> Response {
    let chunk = Bytes::from([b"\0\xff\xfe to 13800138000 with ", secret.as_bytes(), b" "].concat());
    let endless = futures_util::stream::repeat(Ok::<_, Infallible>(chunk));
    (StatusCode::BAD_REQUEST, Body::from_stream(endless)).into_response()
}
