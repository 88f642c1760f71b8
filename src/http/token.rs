//! Signing and checking tokens. Whether one is still good is for SQL to say, on every request.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use aws_lc_rs::{digest, hmac};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, Method};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Reply, cookies};
use crate::db::{Db, Error, Statement};

const STAFF: &str = "staff";
const RELOAD_EVERY: Duration = Duration::from_secs(2);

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
    /// Two sign-ins in one second must not get the same token, or signing out of one would end the other.
    #[serde(default)]
    jti: String,
    claims: T,
}

/// A token whose signature is good.
#[derive(Clone, Copy)]
pub struct Token<T> {
    pub claims: T,
    /// What `core.ended_token` knows it by.
    pub fingerprint: i64,
    /// In seconds since 1970.
    pub expires_at: Option<i64>,
}

struct Derived {
    encoding: EncodingKey,
    decoding: DecodingKey,
    digesting: hmac::Key,
}

impl Derived {
    /// The secret is random per database, so instances share it and nobody has to choose one.
    async fn load(db: &Db) -> anyhow::Result<Self> {
        let rows = db.rows(Statement::new("select secret from core.signing_key", Vec::new())).await?;
        let secret: &[u8] = rows.first().ok_or(anyhow::anyhow!("core.signing_key is empty"))?.get(0);
        let derive = |purpose: &str| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), purpose.as_bytes());
        let signing = derive("tokens");
        Ok(Self {
            encoding: EncodingKey::from_secret(signing.as_ref())?,
            decoding: DecodingKey::from_secret(signing.as_ref())?,
            digesting: hmac::Key::new(hmac::HMAC_SHA256, derive("digests").as_ref()),
        })
    }
}

pub struct Keys {
    current: RwLock<Arc<Derived>>,
    validation: Validation,
}

impl Keys {
    /// They follow the database's secret, which any instance or psql may rotate.
    pub(super) async fn start(db: &Db) -> anyhow::Result<Arc<Self>> {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.required_spec_claims.clear();
        validation.validate_aud = false;
        validation.leeway = 0;
        let keys = Arc::new(Self { current: Arc::new(Derived::load(db).await?).into(), validation });
        let (followed, db) = (keys.clone(), db.clone());
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(RELOAD_EVERY).await;
                followed.reload(&db).await;
            }
        });
        Ok(keys)
    }

    /// While the database cannot be reached, no token is of use anyway.
    pub async fn reload(&self, db: &Db) {
        if let Ok(derived) = Derived::load(db).await {
            *self.current.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(derived);
        }
    }

    fn current(&self) -> Arc<Derived> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn sign(&self, claims: Claims, lifetime_seconds: Option<u64>) -> Reply<String> {
        self.sign_for(STAFF, claims, lifetime_seconds)
    }

    pub(super) fn verify(&self, method: &Method, headers: &HeaderMap) -> Reply<Token<Claims>> {
        self.verify_caller(STAFF, cookies::SESSION, method, headers)
    }

    /// The bearer token, or else the cookie's.
    pub fn verify_caller<T: DeserializeOwned>(
        &self,
        audience: &str,
        cookie: &str,
        method: &Method,
        headers: &HeaderMap,
    ) -> Reply<Token<T>> {
        let token = bearer(headers).or_else(|| cookies::read(headers, cookie));
        let verified = token.and_then(|token| Some((fingerprint(token), self.payload(audience, token)?)));
        let (fingerprint, payload) = verified.ok_or_else(|| Error::named("NOT_SIGNED_IN", []))?;
        if bearer(headers).is_none() && !method.is_safe() {
            cookies::refuse_other_sites(headers)?;
        }
        Ok(Token { claims: payload.claims, fingerprint, expires_at: payload.exp.map(|exp| exp as i64) })
    }

    /// A token is good for its own audience only. With no lifetime, it lasts until it is revoked.
    pub fn sign_for(&self, audience: &str, claims: impl Serialize, lifetime_seconds: Option<u64>) -> Reply<String> {
        let exp = lifetime_seconds.map(|seconds| jsonwebtoken::get_current_timestamp() + seconds);
        let payload = Payload { aud: audience.into(), exp, jti: format!("{:x}", fastrand::u64(..)), claims };
        jsonwebtoken::encode(&Header::default(), &payload, &self.current().encoding).map_err(Error::internal)
    }

    pub fn verify_for<T: DeserializeOwned>(&self, audience: &str, token: &str) -> Option<T> {
        self.payload(audience, token).map(|payload| payload.claims)
    }

    fn payload<T: DeserializeOwned>(&self, audience: &str, token: &str) -> Option<Payload<T>> {
        let payload: Payload<T> = jsonwebtoken::decode(token, &self.current().decoding, &self.validation).ok()?.claims;
        (payload.aud == audience).then_some(payload)
    }

    pub fn digest(&self, bytes: &[u8]) -> Vec<u8> {
        hmac::sign(&self.current().digesting, bytes).as_ref().to_vec()
    }
}

/// Of the signed part alone: a signature may have more than one spelling.
fn fingerprint(token: &str) -> i64 {
    let signed = token.rsplit_once('.').map_or(token, |(signed, _)| signed);
    let digest = digest::digest(&digest::SHA256, signed.as_bytes());
    i64::from_be_bytes(*digest.as_ref().first_chunk().expect("a digest has 32 bytes"))
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}
