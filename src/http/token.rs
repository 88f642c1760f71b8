//! Signing and checking tokens. Whether one is still good is for SQL to say, on every request.

use aws_lc_rs::hmac;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, Method};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reply;
use crate::console::cookies;
use crate::db::{Db, Error, Statement};

const STAFF: &str = "staff";

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Claims {
    pub user_id: i64,
    pub credential_version: i32,
    pub api_token_id: Option<i64>,
}

#[derive(Deserialize, Serialize)]
struct Payload<T> {
    aud: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    exp: Option<u64>,
    claims: T,
}

pub struct Keys {
    encoding: EncodingKey,
    decoding: DecodingKey,
    validation: Validation,
    digesting: hmac::Key,
}

impl Keys {
    /// The secret is random per database, so instances share it and nobody has to choose one.
    pub(super) async fn load(db: &Db) -> anyhow::Result<Self> {
        let rows = db.rows(Statement::new("select secret from core.signing_key", Vec::new())).await?;
        let secret: &[u8] = rows.first().ok_or(anyhow::anyhow!("core.signing_key is empty"))?.get(0);
        let derive = |purpose: &str| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), purpose.as_bytes());
        let signing = derive("tokens");

        let mut validation = Validation::new(Algorithm::HS256);
        validation.required_spec_claims.clear();
        validation.validate_aud = false;
        validation.leeway = 0;
        Ok(Self {
            encoding: EncodingKey::from_secret(signing.as_ref())?,
            decoding: DecodingKey::from_secret(signing.as_ref())?,
            validation,
            digesting: hmac::Key::new(hmac::HMAC_SHA256, derive("digests").as_ref()),
        })
    }

    pub fn sign(&self, claims: Claims, lifetime_seconds: Option<u64>) -> Reply<String> {
        self.sign_for(STAFF, claims, lifetime_seconds)
    }

    pub(super) fn verify(&self, method: &Method, headers: &HeaderMap) -> Reply<Claims> {
        self.verify_caller(STAFF, cookies::SESSION, method, headers)
    }

    /// The bearer token's claims, or else the cookie's.
    pub fn verify_caller<T: DeserializeOwned>(
        &self,
        audience: &str,
        cookie: &str,
        method: &Method,
        headers: &HeaderMap,
    ) -> Reply<T> {
        let token = bearer(headers).or_else(|| cookies::read(headers, cookie));
        let claims = token.and_then(|token| self.verify_for(audience, token));
        let claims = claims.ok_or_else(|| Error::named("NOT_SIGNED_IN", []))?;
        if bearer(headers).is_none() && !method.is_safe() {
            cookies::refuse_other_sites(headers)?;
        }
        Ok(claims)
    }

    /// A token is good for its own audience only. With no lifetime, it lasts until it is revoked.
    pub fn sign_for(&self, audience: &str, claims: impl Serialize, lifetime_seconds: Option<u64>) -> Reply<String> {
        let exp = lifetime_seconds.map(|seconds| jsonwebtoken::get_current_timestamp() + seconds);
        let payload = Payload { aud: audience.into(), exp, claims };
        jsonwebtoken::encode(&Header::default(), &payload, &self.encoding).map_err(Error::internal)
    }

    pub fn verify_for<T: DeserializeOwned>(&self, audience: &str, token: &str) -> Option<T> {
        let payload: Payload<T> = jsonwebtoken::decode(token, &self.decoding, &self.validation).ok()?.claims;
        (payload.aud == audience).then_some(payload.claims)
    }

    pub fn digest(&self, bytes: &[u8]) -> Vec<u8> {
        hmac::sign(&self.digesting, bytes).as_ref().to_vec()
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}
