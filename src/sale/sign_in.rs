//! How a buyer gets a token: by a code sent to their phone, or from staff.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::buyer::{self, AUDIENCE, Buyer, BuyerClaims};
use crate::db::Error;
use crate::http::client::Visitor;
use crate::http::{Api, App, Id, Reply, Text};

pub(super) fn routes(api: &mut Api) {
    api.open(Method::POST, "/v3/sale/auth/code", ("sale.send_code", "Send a sign-in code to a phone."), send_code);
    api.open(
        Method::POST,
        "/v3/sale/auth/login",
        ("sale.sign_in", "Sign in with a code, on our own channel."),
        sign_in,
    );
    let ending = ("sale.sign_out", "End the token that makes this request.");
    buyer::route(api, (Method::POST, "/auth/logout"), ending, Buyer::end_token);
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

async fn send_code(Visitor { app, client }: Visitor, (): (), input: SendCodeIn) -> Reply<()> {
    app.clients.codes.admit(client)?;
    app.db.call("sale.send_code", vec![input.phone.into()]).await
}

#[derive(Deserialize, ToSchema)]
pub struct BuyerSignInIn {
    phone: Text,
    code: Text,
}

pub async fn sign_in(Visitor { app, client }: Visitor, (): (), input: BuyerSignInIn) -> Reply<BuyerTokenOut> {
    app.clients.sign_ins.admit(client)?;
    let grant: Option<Grant> = app.db.call("sale.sign_in", vec![input.phone.into(), input.code.into()]).await?;
    grant.ok_or_else(|| Error::named("SALE_WRONG_CODE", []))?.sign(&app)
}
