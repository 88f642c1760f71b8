//! A buyer's token, and the routes that take it.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{HeaderMap, Method};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::db::{Arg, Statement};
use crate::http::api::{Handler, Input, Output};
use crate::http::input::{self, FromPath, Idempotency};
use crate::http::observe::RequestId;
use crate::http::openapi::{Access, Route, Shape};
use crate::http::{Api, App, NoInput, Reply, Token, envelope};

pub const COOKIE: &str = "holdfast_buyer";
pub(super) const AUDIENCE: &str = "buyer";

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BuyerClaims {
    pub member_id: i64,
    pub token_version: i32,
    pub channel_id: i64,
}

impl BuyerClaims {
    /// The bearer token, or else the shop's cookie. Whether it has ended is for `sale.signed_in` to say.
    pub fn of(app: &App, method: &Method, headers: &HeaderMap) -> Reply<Token<Self>> {
        app.keys.verify_caller(AUDIENCE, COOKIE, method, headers)
    }
}

pub struct Buyer {
    pub app: Arc<App>,
    pub claims: BuyerClaims,
    pub fingerprint: i64,
    expires_at: Option<i64>,
    pub request_id: Option<String>,
    pub idempotency: Option<Idempotency>,
    operation: &'static str,
}

impl Buyer {
    pub fn new(app: Arc<App>, operation: &'static str, token: Token<BuyerClaims>) -> Self {
        let Token { claims, fingerprint, expires_at } = token;
        Self { app, claims, fingerprint, expires_at, request_id: None, idempotency: None, operation }
    }

    /// The whole handler of `sale.sign_out`.
    pub async fn end_token(self, (): (), _: NoInput) -> Reply<()> {
        let token = vec![self.fingerprint.into(), self.expires_at.into()];
        self.run(token).await
    }

    /// Calls the route's function with the member, and then the arguments given.
    pub async fn run<T: DeserializeOwned>(self, own_args: Vec<Arg>) -> Reply<T> {
        let rest: String = (0..own_args.len()).map(|at| format!(", ${}", at + 5)).collect();
        let BuyerClaims { member_id, token_version, .. } = self.claims;
        let mut args = vec![None::<i32>.into(), member_id.into(), token_version.into(), self.fingerprint.into()];
        args.extend(own_args);
        let mut reply = format!("{}(member{rest})::text", self.operation);
        if let Some(Idempotency { key, request_digest }) = self.idempotency {
            let key_args = format!("${}, ${}", args.len() + 1, args.len() + 2);
            args.extend([key.into(), request_digest.into()]);
            // Buyers' replies are stored beside the staff's, under negative ids.
            let store = format!("core.store_reply(-member, {key_args}, {reply})");
            reply = format!("coalesce(core.recall_under_lock(-member, {key_args}), {store})");
        }
        let sql = format!("select {reply} from sale.begin_request($2, $3, $1, $4) member");
        self.app.db.request(Statement::new(sql, args)).await
    }

    pub fn channel(&self) -> Arg {
        self.claims.channel_id.into()
    }
}

/// Declares a route for signed-in buyers.
pub(super) fn route<P: FromPath, I: Input, O: Output>(
    api: &mut Api,
    (method, path): (Method, &str),
    (operation, summary): (&'static str, &'static str),
    handler: impl Handler<Buyer, P, I, O>,
) {
    let route = Route::new::<P, I>(method, &format!("/v3/sale{path}"), operation, Shape::of::<O>());
    api.add(Route { access: Access::Buyer(summary), ..route }, move |app, mut request: Request| async move {
        let token = BuyerClaims::of(&app, request.method(), request.headers())?;
        let request_id = request.extensions_mut().remove::<RequestId>().map(|id| id.0);
        let received = input::receive(request).await?;
        let (idempotency, path, input) = (received.idempotency(&app.keys)?, received.path()?, received.input()?);
        // A buyer may wait for a batch, and need not keep the headers and the body meanwhile.
        drop(received);
        let buyer = Buyer { request_id, idempotency, ..Buyer::new(app, operation, token) };
        Ok(envelope::success(&handler.handle(buyer, path, input).await?))
    });
}
