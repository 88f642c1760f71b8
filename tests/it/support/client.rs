//! Calling the API, with the envelope's rules checked on every reply.

use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

/// With no idle connections, because each test has a runtime of its own.
pub static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| {
    reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0).tls_certs_only([]).build().unwrap()
});

#[derive(Clone)]
pub struct Caller {
    pub base: String,
    pub token: Option<String>,
    pub id: i64,
    headers: Vec<(&'static str, String)>,
}

impl Caller {
    pub fn anonymous(base: &str) -> Self {
        Self { base: base.into(), token: None, id: 0, headers: Vec::new() }
    }

    pub async fn signed_in(&self, username: &str, password: &str) -> Self {
        let session = self.post("/v3/admin/auth/login", json!({"username": username, "password": password})).await.ok();
        Self { id: id(&session["userId"]), ..self.with_token(session["token"].as_str().unwrap()) }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self.clone() }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut caller = self.clone();
        caller.headers.push((name, value.into()));
        caller
    }

    /// The same caller, on another instance.
    pub fn at(&self, base: &str) -> Self {
        Self { base: base.into(), ..self.clone() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let bearer = self.token.iter().map(|token| ("authorization", format!("Bearer {token}")));
        let request = HTTP.request(method, format!("{}{path}", self.base));
        bearer.chain(self.headers.clone()).fold(request, |request, (name, value)| request.header(name, value))
    }

    /// A null body is sent as none. The future borrows nothing, so it can be spawned.
    pub fn send(&self, method: Method, path: &str, body: Value) -> impl Future<Output = Answer> + use<> {
        let request = self.request(method, path);
        Answer::to(if body.is_null() { request } else { request.json(&body) })
    }

    pub fn get(&self, path: &str) -> impl Future<Output = Answer> + use<> {
        self.send(Method::GET, path, Value::Null)
    }

    pub fn post(&self, path: &str, body: Value) -> impl Future<Output = Answer> + use<> {
        self.send(Method::POST, path, body)
    }

    pub fn put(&self, path: &str, body: Value) -> impl Future<Output = Answer> + use<> {
        self.send(Method::PUT, path, body)
    }

    pub fn delete(&self, path: &str) -> impl Future<Output = Answer> + use<> {
        self.send(Method::DELETE, path, Value::Null)
    }
}

#[derive(Debug)]
#[must_use = "check it with ok() or refused()"]
pub struct Answer {
    pub code: i64,
    pub message: String,
    pub data: Value,
    pub headers: HeaderMap,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (i64::from(response.status().as_u16()), response.headers().clone());
        let body: Value = response.json().await.unwrap();
        let code = body["code"].as_i64().unwrap();

        assert_eq!(body.as_object().unwrap().keys().collect::<Vec<_>>(), ["code", "data", "message", "success"]);
        assert_eq!(status, if code >= 100_000 { 200 } else { code }, "{body}");
        assert_eq!(body["success"], code == 200, "{body}");
        assert!(if code == 200 { body["message"] == "成功" } else { body["data"].is_null() }, "{body}");
        Self { code, message: body["message"].as_str().unwrap().into(), data: body["data"].clone(), headers }
    }

    /// The data of a success.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.code, 200, "{}", self.message);
        self.data
    }

    /// The message of a refusal with this code.
    #[track_caller]
    pub fn refused(self, code: i64) -> String {
        assert_eq!(self.code, code, "{}", self.message);
        self.message
    }

    /// A 400 that names this field.
    #[track_caller]
    pub fn refused_for(self, field: &str) {
        let message = self.refused(400);
        assert!(message.contains(field), "`{message}` does not name {field}");
    }
}

/// An id from a reply, where it must be a string.
#[track_caller]
pub fn id(value: &Value) -> i64 {
    value.as_str().unwrap_or_else(|| panic!("{value} is no id")).parse().unwrap()
}
