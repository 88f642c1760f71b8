//! Signing and checking tokens. Whether one is still good is for SQL to say, on every request.

use aws_lc_rs::hmac;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

use super::{Id, Reply};
use crate::db::{Db, Error, Statement};

const AUDIENCE: &str = "staff";

#[derive(Clone, Copy)]
pub struct Claims {
    pub user_id: i64,
    pub credential_version: i32,
    pub api_token_id: Option<i64>,
}

#[derive(Deserialize, Serialize)]
struct Payload {
    sub: Id,
    ver: i32,
    aud: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    jti: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exp: Option<u64>,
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
        validation.set_required_spec_claims(&["aud"]);
        validation.set_audience(&[AUDIENCE]);
        validation.leeway = 0;
        Ok(Self {
            encoding: EncodingKey::from_secret(signing.as_ref())?,
            decoding: DecodingKey::from_secret(signing.as_ref())?,
            validation,
            digesting: hmac::Key::new(hmac::HMAC_SHA256, derive("digests").as_ref()),
        })
    }

    /// With no lifetime, the token lasts until it is revoked.
    pub fn sign(&self, claims: Claims, lifetime_seconds: Option<u64>) -> Reply<String> {
        let payload = Payload {
            sub: Id(claims.user_id),
            ver: claims.credential_version,
            aud: AUDIENCE.into(),
            jti: claims.api_token_id.map(Id),
            exp: lifetime_seconds.map(|seconds| jsonwebtoken::get_current_timestamp() + seconds),
        };
        jsonwebtoken::encode(&Header::default(), &payload, &self.encoding).map_err(Error::internal)
    }

    pub(super) fn verify(&self, headers: &HeaderMap) -> Option<Claims> {
        let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(())?;
        let payload: Payload = jsonwebtoken::decode(token.trim(), &self.decoding, &self.validation).ok()?.claims;
        Some(Claims {
            user_id: payload.sub.0,
            credential_version: payload.ver,
            api_token_id: payload.jti.map(|id| id.0),
        })
    }

    pub(super) fn digest(&self, bytes: &[u8]) -> Vec<u8> {
        hmac::sign(&self.digesting, bytes).as_ref().to_vec()
    }
}
