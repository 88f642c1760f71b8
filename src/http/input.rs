//! From bytes to typed input, or to a 400 that names the field. Types are checked here; ranges and lengths in SQL.

use axum::body::Bytes;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::Method;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::body::{self, Allowance, Turn};
use super::{Id, Keys, Reply, Text, values};
use crate::db::Error;

#[derive(Deserialize, ToSchema)]
pub struct NoInput {}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Paging {
    /// From 1.
    pub page: Option<i32>,
    /// From 1 to 1000; 20 if absent.
    pub page_size: Option<i32>,
}

#[derive(Deserialize, ToSchema)]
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

pub struct Received {
    pub head: Parts,
    path_values: RawPathParams,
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
    pub fn path<P: FromPath>(&self) -> Reply<P> {
        P::parse(&mut self.path_values.iter())
    }

    pub fn input<T: DeserializeOwned>(&self) -> Reply<T> {
        match self.head.method {
            Method::GET | Method::HEAD => self.query(),
            _ => from_json(&self.body),
        }
    }

    pub fn query<T: DeserializeOwned>(&self) -> Reply<T> {
        from_query(self.head.uri.query().unwrap_or_default())
    }

    /// From the query, or else from the JSON body.
    pub fn version(&self) -> Reply<Option<Text>> {
        match self.query::<Seen>()?.version {
            None => Ok(from_json::<Seen>(&self.body)?.version),
            given => Ok(given),
        }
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

fn from_query<T: DeserializeOwned>(query: &str) -> Reply<T> {
    // Admin UIs send their empty filters too.
    let filled = form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(filled).finish();
    serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes())))
        .map_err(|error| field_error(error.path(), &error.inner().to_string()))
}

fn from_json<T: DeserializeOwned>(body: &[u8]) -> Reply<T> {
    let not_json = |line: usize, column: usize| Error::named("BODY_NOT_JSON", [&line, &column]);
    let body = match body.trim_ascii() {
        b"" | b"null" => b"{}",
        // serde would fill a struct from an array, by position.
        [b'{', ..] => body,
        _ => return Err(not_json(1, 1)),
    };
    let mut parser = serde_json::Deserializer::from_slice(body);
    let input = serde_path_to_error::deserialize(&mut parser).map_err(|error| match error.inner() {
        cause if cause.is_data() || cause.to_string().starts_with("number out of range") => {
            field_error(error.path(), &cause.to_string())
        }
        cause => not_json(cause.line(), cause.column()),
    })?;
    parser.end().map_err(|cause| not_json(cause.line(), cause.column()))?;
    Ok(input)
}

/// serde says what is wrong only in prose, so its phrases are matched to the catalogue here.
fn field_error(path: &serde_path_to_error::Path, complaint: &str) -> Error {
    let path = path.to_string();
    for (phrase, name) in [("missing field `", "FIELD_REQUIRED"), ("duplicate field `", "FIELD_REPEATED")] {
        if let Some((field, _)) = complaint.strip_prefix(phrase).and_then(|rest| rest.split_once('`')) {
            return Error::named(name, [&format!("{path}.{field}").trim_start_matches('.')]);
        }
    }
    let expected = complaint.rsplit_once("expected ").map_or(complaint, |(_, expected)| expected);
    let phrases = [
        ("i32", "FIELD_NOT_INTEGER"),
        ("invalid digit", "FIELD_NOT_INTEGER"),
        ("invalid number", "FIELD_NOT_INTEGER"),
        ("number ", "FIELD_NOT_INTEGER"),
        ("a boolean", "FIELD_NOT_BOOLEAN"),
        ("provided string was not", "FIELD_NOT_BOOLEAN"),
        ("a sequence", "FIELD_NOT_LIST"),
    ];
    let name = match phrases
        .into_iter()
        .chain(values::COMPLAINTS.map(|name| (name, name)))
        .find(|(phrase, _)| expected.starts_with(phrase))
    {
        _ if complaint.starts_with("invalid type: null") => "FIELD_REQUIRED",
        Some((_, name)) => name,
        None => "FIELD_MALFORMED",
    };
    Error::named(name, [&path])
}

/// The values in a route's path, in order.
pub trait FromPath: Sized + Send + 'static {
    fn parse(values: &mut dyn Iterator<Item = (&str, &str)>) -> Reply<Self>;
    fn schemas() -> Vec<RefOr<Schema>>;
}

impl FromPath for () {
    fn parse(_: &mut dyn Iterator<Item = (&str, &str)>) -> Reply<Self> {
        Ok(())
    }

    fn schemas() -> Vec<RefOr<Schema>> {
        Vec::new()
    }
}

impl<A: FromPath, B: FromPath> FromPath for (A, B) {
    fn parse(values: &mut dyn Iterator<Item = (&str, &str)>) -> Reply<Self> {
        Ok((A::parse(values)?, B::parse(values)?))
    }

    fn schemas() -> Vec<RefOr<Schema>> {
        [A::schemas(), B::schemas()].concat()
    }
}

macro_rules! path_value {
    ($type:ty, $complaint:literal) => {
        impl FromPath for $type {
            fn parse(values: &mut dyn Iterator<Item = (&str, &str)>) -> Reply<Self> {
                let (name, value) = values.next().unwrap_or_default();
                value.parse().map_err(|_| Error::named($complaint, [&name]))
            }

            fn schemas() -> Vec<RefOr<Schema>> {
                vec![<$type as PartialSchema>::schema()]
            }
        }
    };
}

path_value!(Id, "FIELD_NOT_ID");
path_value!(i32, "FIELD_NOT_INTEGER");
path_value!(Text, "FIELD_NOT_TEXT");
