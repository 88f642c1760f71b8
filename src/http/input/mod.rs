//! From bytes to typed input, or to a 400 that names the field. Types are checked here; ranges and lengths in SQL.

mod given;
mod path;

use std::borrow::Cow;

use axum::body::Bytes;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::Method;
use axum::http::request::Parts;
use macro_rules_attribute::derive;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use utoipa::ToSchema;

pub use path::Path;

use self::given::Given;
use super::body::{self, Allowance, Turn};
use super::{Keys, Reply, Text};
use crate::db::{Error, Fields, Statement};

#[derive(Deserialize, ToSchema, Fields!)]
pub struct NoInput {}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    /// From 1.
    pub page: Option<i32>,
    /// 20 if absent.
    pub page_size: Option<i32>,
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct Preview {
    /// Say what would happen, and change nothing.
    #[serde(default)]
    pub preview: bool,
}

#[derive(Deserialize, ToSchema)]
pub struct Seen {
    /// As a read gave it. If what this request writes or relies on has changed since, the answer is 100003.
    version: Option<Text>,
}

pub struct Idempotency {
    pub key: String,
    pub request_digest: Vec<u8>,
}

impl Idempotency {
    /// The placeholders of the key and the digest.
    pub fn bind(self, statement: &mut Statement) -> String {
        format!("{}, {}", statement.bind(self.key), statement.bind(self.request_digest))
    }
}

pub struct Received {
    pub head: Parts,
    pub path_values: RawPathParams,
    pub body: Bytes,
    pub turn: Turn,
}

/// A small body, as any route that is not for staff takes.
pub async fn receive(request: Request) -> Reply<Received> {
    receive_json(request, Allowance::PUBLIC).await
}

pub(super) async fn receive_json(request: Request, allowance: Allowance) -> Reply<Received> {
    receive_within(request, allowance, || Error::named("BODY_TOO_LARGE", [&allowance.most_bytes])).await
}

pub(super) async fn receive_within(
    request: Request,
    allowance: Allowance,
    too_large: impl Fn() -> Error,
) -> Reply<Received> {
    let (mut head, body) = request.into_parts();
    let path_values = RawPathParams::from_request_parts(&mut head, &()).await;
    let path_values = path_values.map_err(|_| Error::named("FIELD_MALFORMED", [&"URL"]))?;
    let (body, turn) = body::read(body, allowance).await?.ok_or_else(too_large)?;
    Ok(Received { head, path_values, body, turn })
}

impl Received {
    pub fn input<T: DeserializeOwned>(&self) -> Reply<T> {
        match self.head.method {
            Method::GET | Method::HEAD => self.query(),
            _ => from_json(&self.body),
        }
    }

    pub fn query<T: DeserializeOwned>(&self) -> Reply<T> {
        from_query(self.query_pairs())
    }

    pub fn query_pairs(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    /// From the query, or else from the JSON body.
    pub fn version(&self) -> Reply<Option<Text>> {
        match self.query::<Seen>()?.version {
            None => Ok(from_json::<Seen>(&self.body)?.version),
            given => Ok(given),
        }
    }

    /// Asked for in the query or in the JSON body: to overlook either would commit what was only to be shown.
    pub fn preview(&self) -> Reply<Preview> {
        Ok(Preview { preview: self.query::<Preview>()?.preview || from_json::<Preview>(&self.body)?.preview })
    }

    pub fn idempotency(&self, keys: &Keys) -> Reply<Option<Idempotency>> {
        let Some(key) = self.head.headers.get("idempotency-key").filter(|_| !self.head.method.is_safe()) else {
            return Ok(None);
        };
        let key = str::from_utf8(key.as_bytes()).map_err(|_| Error::named("FIELD_NOT_TEXT", [&"Idempotency-Key"]))?;
        // Keyed, because the request may hold a password.
        Ok(Some(Idempotency { key: key.to_owned(), request_digest: keys.digest(&self.canonical_form()) }))
    }

    /// The same for two requests that differ only in the spacing or the key order of their JSON.
    fn canonical_form(&self) -> Vec<u8> {
        let target = self.head.uri.path_and_query().map_or("", |target| target.as_str());
        let body =
            serde_json::from_slice::<Value>(&self.body).map_or(self.body.clone(), |json| json.to_string().into());
        [format!("{} {target}\n", self.head.method).as_bytes(), &body].concat()
    }
}

pub fn from_query<'a, T: DeserializeOwned>(pairs: impl Iterator<Item = (Cow<'a, str>, Cow<'a, str>)>) -> Reply<T> {
    // Admin UIs send their empty filters too.
    let filled = pairs.filter(|(_, value)| !value.is_empty());
    Given::Query(filled.map(|(name, value)| (name.into(), Given::Word(value))).collect()).read()
}

fn from_json<T: DeserializeOwned>(body: &[u8]) -> Reply<T> {
    let not_json = |line: usize, column: usize| Error::named("BODY_NOT_JSON", [&line, &column]);
    let body = match body.trim_ascii() {
        b"" | b"null" => b"{}",
        [b'{', ..] => body,
        _ => return Err(not_json(1, 1)),
    };
    Given::Json(serde_json::from_slice(body).map_err(|cause| not_json(cause.line(), cause.column()))?).read()
}
