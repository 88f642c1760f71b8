//! The payment partner's callbacks. Any reply but a 2xx asks it to call again.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::Method;
use axum::response::Response;

use crate::db::{Arg, Error};
use crate::http::openapi::{Access, Route, Shape};
use crate::http::{Api, App, NoInput, Reply, envelope, input};

pub fn routes(api: &mut Api) {
    let route =
        Route::new::<(), NoInput>(Method::POST, "/v3/callbacks/payment", "outbox.hear_callback", Shape::of::<()>());
    let access = Access::Open("The payment partner reports a payment or a refund, signed as its adapter requires.");
    api.add(Route { access, ..route }, hear);
}

async fn hear(app: Arc<App>, request: Request) -> Reply<Response> {
    let received = input::receive(request).await?;
    let partner = app.partners.get("payment").ok_or_else(|| Error::named("CALLBACK_UNSIGNED", []))?;
    if let Some(callback) = partner.adapter.read_callback(&received.head.headers, &received.body)? {
        let args = vec![callback.action.into(), callback.key.into(), Arg::json(&callback.finding.to_json())];
        app.db.call::<()>("outbox.hear_callback", args).await.map_err(|error| match error {
            // Its business code would go out as HTTP 200, and the partner would take that for an acknowledgement.
            Error::Busy(_) => Error::Unavailable(error.into()),
            other => other,
        })?;
    }
    Ok(envelope::success(&()))
}
