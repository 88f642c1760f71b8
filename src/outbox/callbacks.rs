//! The payment partner's callbacks. Any reply but a 2xx asks it to call again.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::Method;
use axum::response::Response;
use macro_rules_attribute::derive;
use serde_json::Value;

use crate::connect::Partners;
use crate::db::{Error, Fields, Json};
use crate::http::route::{Access, Route};
use crate::http::{Api, App, NoInput, Reply, envelope, input};

pub fn routes(api: &mut Api, partners: &Arc<Partners>) {
    let route = Route::new::<NoInput, ()>(Method::POST, "/v3/callbacks/payment", "outbox.hear_callback");
    let access = Access::Open("The payment partner reports a payment or a refund, signed as its adapter requires.");
    let partners = partners.clone();
    api.add(route.access(access), move |app, _, request| hear(app, partners.clone(), request)).passing::<Heard>();
}

#[derive(Fields!)]
struct Heard {
    action: &'static str,
    key: String,
    finding: Json<Value>,
}

async fn hear(app: Arc<App>, partners: Arc<Partners>, request: Request) -> Reply<Response> {
    let received = input::receive(request).await?;
    let partner = partners.get("payment").ok_or_else(|| Error::named("CALLBACK_UNSIGNED", []))?;
    if let Some(callback) = partner.adapter.read_callback(&received.head.headers, &received.body)? {
        let heard = Heard { action: callback.action, key: callback.key, finding: Json(callback.finding.to_json()) };
        app.db.call::<()>("outbox.hear_callback", heard).await.map_err(|error| match error {
            // Its business code would go out as HTTP 200, and the partner would take that for an acknowledgement.
            Error::Busy(_) => Error::Unavailable(error.into()),
            other => other,
        })?;
    }
    Ok(envelope::success(&()))
}
