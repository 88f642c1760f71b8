//! `/openapi.json`, and Swagger UI over it at `/docs`.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use tokio::sync::OnceCell;
use utoipa_swagger_ui::{Config, SwaggerFile};

use super::limits;
use crate::db::Error;
use crate::http::route::Route;
use crate::http::{App, Reply};

pub fn routes(routes: Vec<Arc<Route>>) -> Router<Arc<App>> {
    let (routes, made) = (Arc::new(routes), Arc::new(OnceCell::new()));
    let document = move |State(app): State<Arc<App>>| async move {
        let make = async || {
            let limits = limits::load(&app.db, routes.iter().map(|route| route.operation).collect()).await?;
            let document = super::document(&routes, &app.catalogue, &limits).map_err(Error::Internal)?;
            Reply::Ok(Bytes::from(document.to_string()))
        };
        let json = made.get_or_try_init(make).await?;
        Reply::Ok(([(CONTENT_TYPE, "application/json")], json.clone()))
    };
    Router::new()
        .route("/openapi.json", get(document))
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
