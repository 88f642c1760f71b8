//! HTTP: the token's signature, a request's shape, and the envelope. Everything else is decided in SQL.

pub mod api;
pub mod body;
mod call;
pub mod catalogue;
mod choices;
pub mod client;
pub mod cookies;
pub mod envelope;
pub mod input;
pub mod observe;
mod openapi;
mod probes;
pub mod route;
pub mod server;
mod token;
mod values;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::{Router, middleware};

pub use api::Api;
pub use call::{Actor, Call, EndedToken};
pub use choices::Choice;
pub(crate) use choices::choices;
pub use input::NoInput;
pub use token::{Claims, Keys, Token};
pub use values::{Date, Id, Instant, Money, Page, Text};

use crate::config::Secret;
use crate::db::{Db, Error};

pub type Reply<T> = Result<T, Error>;

/// How the server meets its callers.
pub struct Edge {
    pub trusted_proxies: client::TrustedProxies,
    pub metrics_token: Option<Secret>,
    pub idle_timeout: Duration,
    pub codes_per_hour: NonZeroU32,
    pub visits_per_second: NonZeroU32,
}

pub struct App {
    pub db: Db,
    pub keys: Arc<Keys>,
    pub clients: Arc<client::Clients>,
    pub catalogue: catalogue::Catalogue,
}

pub async fn router(db: Db, edge: &Edge, api: Api) -> anyhow::Result<Router> {
    let catalogue = catalogue::Catalogue::load(&db).await?;
    let clients = client::Clients::start(edge);
    let app = Arc::new(App { keys: Keys::start(&db).await?, clients, catalogue, db });
    let probes = probes::routes(edge.metrics_token.clone(), api.gauge_functions.clone())?;
    let (router, routes) = api.into_router();
    Ok(router
        .merge(probes)
        .merge(openapi::served::routes(routes))
        .method_not_allowed_fallback(async || Error::named("METHOD_NOT_ALLOWED", []))
        .layer(middleware::from_fn_with_state(app.clone(), observe::around_request))
        .with_state(app))
}
