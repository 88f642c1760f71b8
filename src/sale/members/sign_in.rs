//! How a buyer gets a token: by a code sent to their phone, or from staff.

use axum::http::Method;
use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::buyer::{self, AUDIENCE, Buyer, BuyerClaims};
use crate::db::{Error, Fields};
use crate::http::client::Visitor;
use crate::http::{Api, App, EndedToken, Id, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    let sending = ("sale.send_code", "Send a sign-in code to a phone.");
    let signing_in = ("sale.sign_in", "Sign in with a code, on our own channel.");
    let ending = ("sale.sign_out", "End the token that makes this request.");
    api.open("/v3/sale/auth/code", sending, send_code).passing::<SendCodeIn>();
    api.open("/v3/sale/auth/login", signing_in, sign_in).passing::<BuyerSignInIn>();
    buyer::handle(api, (Method::POST, "/auth/logout"), ending, sign_out).passing::<EndedToken>();
}

/// What SQL allows to be signed.
#[derive(Deserialize, Serialize)]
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

#[derive(Deserialize, ToSchema, Fields!)]
struct SendCodeIn {
    phone: Text,
}

async fn send_code(Visitor { app, client }: Visitor, input: SendCodeIn) -> Reply<()> {
    app.clients.codes.admit(client)?;
    app.db.call("sale.send_code", input).await
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct BuyerSignInIn {
    phone: Text,
    code: Text,
}

pub async fn sign_in(Visitor { app, client }: Visitor, input: BuyerSignInIn) -> Reply<BuyerTokenOut> {
    app.clients.sign_ins.admit(client)?;
    let grant: Option<Grant> = app.db.call("sale.sign_in", input).await?;
    grant.ok_or_else(|| Error::named("SALE_WRONG_CODE", []))?.sign(&app)
}

async fn sign_out(buyer: Buyer, _: NoInput) -> Reply<()> {
    let ended = EndedToken::from(buyer.token);
    buyer.run(ended).await
}
