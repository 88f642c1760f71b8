//! `/openapi.json`, and Swagger UI over it at `/docs`.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use utoipa_swagger_ui::{Config, SwaggerFile};

use super::{App, Reply};
use crate::db::Error;

pub fn routes(document: &serde_json::Value) -> Router<Arc<App>> {
    let json = Bytes::from(document.to_string());
    Router::new()
        .route("/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], json)))
        .route("/docs", get(page))
        .route("/docs/", get(page))
        .route("/docs/{file}", get(asset))
}

async fn page() -> Reply<Html<String>> {
    // The page's links are relative, and must work with or without the trailing slash.
    let html =
        String::from_utf8_lossy(&file("index.html")?.bytes).replacen("<head>", "<head><base href=\"/docs/\">", 1);
    Ok(Html(html))
}

async fn asset(name: Result<Path<String>, PathRejection>) -> Reply<Response> {
    let file = file(&name.map(|name| name.0).unwrap_or_default())?;
    Ok(([(CONTENT_TYPE, file.content_type)], file.bytes).into_response())
}

fn file(name: &str) -> Reply<SwaggerFile<'static>> {
    // With a validator, the page would send our address to a third party.
    let config = Arc::new(Config::from("/openapi.json").validator_url("none"));
    utoipa_swagger_ui::serve(name, config).ok().flatten().ok_or_else(|| Error::named("NO_SUCH_ROUTE", []))
}
