//! Routes that take or give a file.

use std::convert::Infallible;

use aws_lc_rs::digest;
use axum::body::Bytes;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Api, Handler, Input, Output};
use crate::db::Error;
use crate::http::body::{self, Allowance, Turn};
use crate::http::input::{self, FromPath, NoInput, Received};
use crate::http::openapi::{Carries, Route, Shape};
use crate::http::{Call, Reply, envelope};

/// Room for the form's boundaries and headers, so that the stated limit is the file's own.
const FORM_BYTES: usize = 16 << 10;
const UNSAFE_IN_FILE_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub struct Download {
    pub name: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

/// The form field `file`, with the query of its request.
pub struct Upload<Q> {
    pub query: Q,
    pub headers: HeaderMap,
    pub name: String,
    pub bytes: Bytes,
    pub turn: Turn,
}

impl Api {
    /// A GET whose success is a file. Its refusals are envelopes, as everywhere.
    pub fn download<P: FromPath, I: Input>(
        &mut self,
        path: &str,
        operation: &'static str,
        handler: impl Handler<Call, P, I, Download>,
    ) {
        self.file_route(path, operation, Carries::Download, handler);
    }

    /// The blank form of an upload, for those who may run its operation.
    pub fn template(&mut self, path: &str, operation: &'static str, blank: fn() -> Reply<Download>) {
        let handler =
            move |call: Call, (): (), _: NoInput| async move { call.authorize().await.and_then(|()| blank()) };
        self.file_route(path, operation, Carries::Template, handler);
    }

    /// A POST of a multipart form. The role is checked before the body is read.
    pub fn upload<P: FromPath, Q: Input, O: Output>(
        &mut self,
        path: &str,
        operation: &'static str,
        allowance: Allowance,
        handler: impl Handler<Call, P, Upload<Q>, O>,
    ) {
        let most_bytes = allowance.most_bytes;
        let route = Route::new::<P, NoInput>(Method::POST, path, operation, Shape::of::<O>());
        let route = Route { carries: Carries::Upload { most_bytes }, query: Some(Shape::of::<Q>()), ..route };
        self.add(route, move |app, request| async move {
            let mut call = match authorized(Call::from_headers(app, operation, &request)).await {
                Ok(call) => call,
                Err(refusal) => {
                    body::discard(request.into_body());
                    return Err(refusal);
                }
            };

            let too_large = || Error::named("FILE_TOO_LARGE", [&(most_bytes >> 20)]);
            let with_form = Allowance { most_bytes: most_bytes + FORM_BYTES, ..allowance };
            let mut received = input::receive_within(request, with_form, too_large).await?;
            let (name, bytes) = file_in(&received.head.headers, std::mem::take(&mut received.body)).await?;
            if bytes.len() > most_bytes {
                return Err(too_large());
            }
            call.take_version(&received)?;
            // A form's boundary is random, so a repeat is known by its file.
            received.body = [digest::digest(&digest::SHA256, &bytes).as_ref(), name.as_bytes()].concat().into();
            call.take_idempotency_key(&received)?;

            let (path, query) = (received.path()?, received.query()?);
            let upload = Upload { query, headers: received.head.headers, name, bytes, turn: received.turn };
            Ok(envelope::success(&handler.handle(call, path, upload).await?))
        });
    }

    fn file_route<P: FromPath, I: Input>(
        &mut self,
        path: &str,
        operation: &'static str,
        carries: Carries,
        handler: impl Handler<Call, P, I, Download>,
    ) {
        let route = Route { carries, ..Route::new::<P, I>(Method::GET, path, operation, Shape::of::<()>()) };
        self.staff_route(route, Received::query, handler, Download::into_response);
    }
}

async fn authorized(call: Reply<Call>) -> Reply<Call> {
    let call = call?;
    call.authorize().await.and(Ok(call))
}

async fn file_in(headers: &HeaderMap, body: Bytes) -> Reply<(String, Bytes)> {
    let malformed = |_| Error::named("UPLOAD_MALFORMED", []);
    let content_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let boundary = multer::parse_boundary(content_type).map_err(malformed)?;
    let mut form = multer::Multipart::new(futures_util::stream::iter([Ok::<_, Infallible>(body)]), boundary);

    let mut file = None;
    while let Some(field) = form.next_field().await.map_err(malformed)? {
        if field.name() == Some("file") {
            // Some browsers send the whole path.
            let name = field.file_name().unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default();
            let name = name.replace(char::is_control, "");
            if file.replace((name, field.bytes().await.map_err(malformed)?)).is_some() {
                return Err(Error::named("FIELD_REPEATED", [&"file"]));
            }
        }
    }
    file.filter(|(_, bytes)| !bytes.is_empty()).ok_or_else(|| Error::named("FIELD_REQUIRED", [&"file"]))
}

/// Whatever the bytes are, a browser saves them and never runs them as a page of this origin.
impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let name = utf8_percent_encode(&self.name, UNSAFE_IN_FILE_NAME);
        let headers = [
            (CONTENT_TYPE, self.media_type),
            (CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
            (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".into()),
            (X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
            (CACHE_CONTROL, "no-store".into()),
        ];
        (headers, self.bytes).into_response()
    }
}
