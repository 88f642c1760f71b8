//! A signed-in request on its way to its one SQL call.

use std::sync::Arc;

use axum::extract::Request;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::input::{Idempotency, Paging, Received};
use super::observe::RequestId;
use super::{App, Claims, Id, NoInput, Reply, Text, Token};
use crate::db::{Arg, Statement};

/// Checks that the token is not revoked, and gives the actor. `$1` is filled in by `Db::request`.
const ACTOR: &str = "core.begin_request($2, $3, $4, $5, $1, $6)";
const ACTOR_ARGS: usize = 6;

pub struct Call {
    pub app: Arc<App>,
    operation: &'static str,
    token: Token<Claims>,
    request_id: Option<String>,
    args: Vec<Arg>,
    subject: Option<i64>,
    paging: Option<Paging>,
    version: Option<Text>,
    idempotency: Option<Idempotency>,
}

impl Call {
    pub const FIRST_OWN_PARAMETER: usize = ACTOR_ARGS + 1;

    pub fn arg(mut self, value: impl Into<Arg>) -> Self {
        self.args.push(value.into());
        self
    }

    /// The argument that names what a short command locks. Under load, such commands share transactions.
    pub fn subject(self, id: Id) -> Self {
        Self { subject: Some(id.0), ..self }.arg(id)
    }

    pub fn json(self, value: &impl Serialize) -> Self {
        self.arg(Arg::json(value))
    }

    /// A call of another operation by the same caller, for a request that takes two steps. Its reply is never stored.
    pub fn also(&self, operation: &'static str) -> Self {
        Self::new(self.app.clone(), operation, self.token, self.request_id.clone())
    }

    /// For a reply that holds a token.
    pub fn never_stored(self) -> Self {
        Self { idempotency: None, ..self }
    }

    /// Calls the operation with the actor, and then the arguments given.
    pub async fn run<T: DeserializeOwned>(mut self) -> Reply<T> {
        let mut args = self.actor_args();
        args.append(&mut self.args);
        args.extend(self.paging.into_iter().flat_map(|paging| [paging.page.into(), paging.page_size.into()]));
        let operation = self.operation;
        let mut rest: String = (ACTOR_ARGS + 1..=args.len()).map(|n| format!(", ${n}")).collect();
        if let Some(version) = self.version {
            args.push(version.into());
            rest += &format!(", p_version => ${}", args.len());
        }

        let sql = match self.idempotency {
            None => format!("select {operation}({ACTOR}{rest})::text"),
            Some(Idempotency { key, request_digest }) => {
                let identity = format!("${}, ${}", args.len() + 1, args.len() + 2);
                args.extend([key.into(), request_digest.into()]);
                format!(
                    "select coalesce(core.recall_reply(actor, '{operation}', {identity}), \
                     core.store_reply(actor, {identity}, {operation}(actor{rest})::text)) from {ACTOR} actor"
                )
            }
        };
        self.app.db.request_about(self.subject, Statement::new(sql, args)).await
    }

    /// Evaluates an expression over `actor`, in place of the operation: a page makes all its reads in one statement.
    pub async fn select<T: DeserializeOwned>(self, expression: &str, own_args: Vec<Arg>) -> Reply<T> {
        let args = self.actor_args().into_iter().chain(own_args).collect();
        self.app.db.request(Statement::new(format!("select {expression}::text from {ACTOR} actor"), args)).await
    }

    /// The whole handler of a command that takes only the id in its path.
    pub async fn on_id(self, id: Id, _: NoInput) -> Reply<()> {
        self.arg(id).run().await
    }

    /// The whole handler of `core.sign_out`.
    pub async fn end_token(self, (): (), _: NoInput) -> Reply<()> {
        let Token { fingerprint, expires_at, .. } = self.token;
        self.arg(fingerprint).arg(expires_at).run().await
    }

    /// Checks the sign-in and the role alone: before work that is costly, or in place of a call that cannot be made.
    pub async fn authorize(&self) -> Reply<()> {
        let sql = format!("select to_json(core.authorize({ACTOR}, '{}'))::text", self.operation);
        self.app.db.request::<String>(Statement::new(sql, self.actor_args())).await.map(drop)
    }

    pub fn user_id(&self) -> i64 {
        self.token.claims.user_id
    }

    pub fn from_headers(app: Arc<App>, operation: &'static str, request: &Request) -> Reply<Self> {
        let token = app.keys.verify(request.method(), request.headers())?;
        let request_id = request.extensions().get::<RequestId>().map(|id| id.0.clone());
        Ok(Self::new(app, operation, token, request_id))
    }

    fn new(app: Arc<App>, operation: &'static str, token: Token<Claims>, request_id: Option<String>) -> Self {
        let (args, subject, paging, version, idempotency) = Default::default();
        Self { app, operation, token, request_id, args, subject, paging, version, idempotency }
    }

    pub(super) fn take_paging(&mut self, paging: Paging) {
        self.paging = Some(paging);
    }

    pub(super) fn take_version(&mut self, received: &Received) -> Reply<()> {
        if self.app.catalogue.operations.get(self.operation).is_some_and(|operation| operation.takes_version) {
            self.version = received.version()?;
        }
        Ok(())
    }

    pub(super) fn take_idempotency_key(&mut self, received: &Received) -> Reply<()> {
        self.idempotency = received.idempotency(&self.app.keys)?;
        Ok(())
    }

    fn actor_args(&self) -> Vec<Arg> {
        let Claims { user_id, credential_version, api_token_id } = self.token.claims;
        let (waited, request_id, fingerprint) = (None::<i32>.into(), self.request_id.clone(), self.token.fingerprint);
        vec![
            waited,
            user_id.into(),
            credential_version.into(),
            api_token_id.into(),
            request_id.into(),
            fingerprint.into(),
        ]
    }
}
