//! A buyer's token, how to get one, and the routes that take it.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{HeaderMap, Method};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::console::cookies;
use crate::db::{Arg, Error, Statement};
use crate::http::api::{Handler, Input, Output};
use crate::http::input::{self, FromPath};
use crate::http::observe::RequestId;
use crate::http::openapi::{Access, Route, Shape};
use crate::http::{Api, App, Id, Reply, Text, bearer, envelope};

pub const COOKIE: &str = "holdfast_buyer";
const AUDIENCE: &str = "buyer";
/// Thousands of these may be waiting in memory.
const MOST_BODY_BYTES: usize = 32 << 10;

pub(super) fn routes(api: &mut Api) {
    api.open(Method::POST, "/v3/sale/auth/code", ("sale.send_code", "Send a sign-in code to a phone."), send_code);
    api.open(
        Method::POST,
        "/v3/sale/auth/login",
        ("sale.sign_in", "Sign in with a code, on our own channel."),
        sign_in,
    );
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BuyerClaims {
    pub member_id: i64,
    pub token_version: i32,
    pub channel_id: i64,
}

impl BuyerClaims {
    /// Of the bearer token, or else of the shop's cookie. Whether they are revoked is for `sale.signed_in` to say.
    pub fn of(app: &App, method: &Method, headers: &HeaderMap) -> Reply<Self> {
        let token = bearer(headers).or_else(|| cookies::read(headers, COOKIE));
        let claims = token.and_then(|token| app.keys.verify_for(AUDIENCE, token));
        let claims = claims.ok_or_else(|| Error::named("NOT_SIGNED_IN", []))?;
        if bearer(headers).is_none() && !method.is_safe() {
            cookies::refuse_other_sites(headers)?;
        }
        Ok(claims)
    }
}

pub(super) struct Buyer {
    pub app: Arc<App>,
    pub claims: BuyerClaims,
    pub request_id: Option<String>,
    /// The `Idempotency-Key`, and a digest of the request that it came with.
    pub idempotency: Option<(String, Vec<u8>)>,
    operation: &'static str,
}

impl Buyer {
    /// Calls the route's function with the member, and then the arguments given.
    pub async fn run<T: DeserializeOwned>(self, own_args: Vec<Arg>) -> Reply<T> {
        let rest: String = (0..own_args.len()).map(|at| format!(", ${}", at + 4)).collect();
        let mut args = vec![None::<i32>.into(), self.claims.member_id.into(), self.claims.token_version.into()];
        args.extend(own_args);
        let mut reply = format!("{}(member{rest})::text", self.operation);
        if let Some((key, request_digest)) = self.idempotency {
            let key_args = format!("${}, ${}", args.len() + 1, args.len() + 2);
            args.extend([key.into(), request_digest.into()]);
            let store = format!("core.store_reply(-member, {key_args}, {reply})");
            reply = format!("coalesce(sale.recall_reply(member, {key_args}), {store})");
        }
        let sql = format!("select {reply} from sale.begin_request($2, $3, $1) member");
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
        let claims = BuyerClaims::of(&app, request.method(), request.headers())?;
        let request_id = request.extensions_mut().remove::<RequestId>().map(|id| id.0);
        let too_large = || Error::named("BODY_TOO_LARGE", [&MOST_BODY_BYTES]);
        let received = input::receive_up_to(request, MOST_BODY_BYTES, too_large).await?;
        let key = received.head.headers.get("idempotency-key").filter(|_| !received.head.method.is_safe());
        let key = key.map(|key| str::from_utf8(key.as_bytes()));
        let key = key.transpose().map_err(|_| Error::named("FIELD_NOT_TEXT", [&"Idempotency-Key"]))?;
        let idempotency = key.map(|key| (key.to_owned(), app.keys.digest(&received.canonical_form())));
        let buyer = Buyer { app, claims, request_id, idempotency, operation };
        Ok(envelope::success(&handler.handle(buyer, received.path()?, received.input()?).await?))
    });
}

/// What SQL allows to be signed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Grant {
    member_id: i64,
    token_version: i32,
    channel_id: i64,
    lifetime_seconds: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BuyerTokenOut {
    pub token: String,
    pub member_id: Id,
    pub lifetime_seconds: u64,
}

impl Grant {
    pub fn sign(self, app: &App) -> Reply<BuyerTokenOut> {
        let Self { member_id, token_version, channel_id, lifetime_seconds } = self;
        let claims = BuyerClaims { member_id, token_version, channel_id };
        let token = app.keys.sign_for(AUDIENCE, claims, Some(lifetime_seconds))?;
        Ok(BuyerTokenOut { token, member_id: Id(member_id), lifetime_seconds })
    }
}

#[derive(Deserialize, ToSchema)]
struct SendCodeIn {
    phone: Text,
}

async fn send_code(app: Arc<App>, (): (), input: SendCodeIn) -> Reply<()> {
    app.db.call("sale.send_code", vec![input.phone.into()]).await
}

#[derive(Deserialize, ToSchema)]
pub struct BuyerSignInIn {
    phone: Text,
    code: Text,
}

pub async fn sign_in(app: Arc<App>, (): (), input: BuyerSignInIn) -> Reply<BuyerTokenOut> {
    let grant: Option<Grant> = app.db.call("sale.sign_in", vec![input.phone.into(), input.code.into()]).await?;
    grant.ok_or_else(|| Error::named("SALE_WRONG_CODE", []))?.sign(&app)
}
