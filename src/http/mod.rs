//! HTTP: the token's signature, a request's shape, and the envelope. Everything else is decided in SQL.

pub mod api;
mod call;
pub mod catalogue;
mod docs;
pub mod envelope;
pub mod input;
pub mod observe;
pub mod openapi;
mod probes;
mod token;
mod values;

use std::sync::Arc;

use axum::{Router, middleware};

pub use api::Api;
pub use call::Call;
pub use input::NoInput;
pub use token::{Claims, Keys};
pub use values::{Date, Id, Instant, Money, Page, Text};

use crate::connect::Partners;
use crate::db::{Db, Error};

pub type Reply<T> = Result<T, Error>;

pub struct App {
    pub db: Db,
    pub keys: Keys,
    pub partners: Arc<Partners>,
    pub catalogue: catalogue::Catalogue,
}

pub async fn router(db: Db, partners: Arc<Partners>, api: Api) -> anyhow::Result<Router> {
    let catalogue = catalogue::Catalogue::load(&db).await?;
    let app = Arc::new(App { keys: Keys::load(&db).await?, catalogue, db, partners });
    Ok(api
        .router
        .merge(probes::routes()?)
        .merge(docs::routes(api.routes))
        .fallback(async || Error::named("NO_SUCH_ROUTE", []))
        .method_not_allowed_fallback(async || Error::named("METHOD_NOT_ALLOWED", []))
        .layer(middleware::from_fn_with_state(app.clone(), observe::around_request))
        .with_state(app))
}
