//! Getting a token, by password or for a program, and ending one.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::password::{self, Hasher};
use crate::db::{Db, Error, Statement};
use crate::http::client::Visitor;
use crate::http::{Api, Call, Claims, Id, Instant, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.open(Method::POST, "/v3/admin/auth/login", ("core.login", "Sign in with a password."), login);
    api.route(Method::POST, "/v3/admin/auth/logout", "core.sign_out", Call::end_token);
    api.route(Method::POST, "/v3/admin/auth/rotate-key", "core.rotate_signing_key", rotate_key);
    api.route(Method::POST, "/v3/admin/auth/password", "core.change_password", change_password);
    api.route(Method::POST, "/v3/admin/api-tokens", "core.create_api_token", create_api_token);
    api.list("/v3/admin/api-tokens", "core.list_api_tokens", list_api_tokens);
    api.route(Method::DELETE, "/v3/admin/api-tokens/{tokenId}", "core.revoke_api_token", Call::on_id);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    user_id: i64,
    role: String,
    display_name: String,
    hash: String,
    credential_version: i32,
    lifetime_seconds: u64,
}

/// `None` for a wrong name or password, which counts towards that client's pause.
async fn check_password(db: &Db, client: String, username: String, password: String) -> Reply<Option<Credentials>> {
    let db = db.clone();
    // A task of its own: hanging up must neither free the turn early nor keep a guess from being counted.
    let hasher = Hasher::wait_for_turn().await?;
    let check = tokio::spawn(async move {
        let guesser = vec![username.clone().into(), client.clone().into()];
        let found: Option<Credentials> = db.call("core.read_credentials", guesser.clone()).await?;
        let is_right = hasher.matches(password, found.as_ref().map(|found| found.hash.clone())).await?;
        let Some(user) = found.filter(|_| is_right) else {
            return db.call("core.record_wrong_password", guesser).await.map(|()| None);
        };
        let signed_in = vec![username.into(), user.user_id.into(), client.into()];
        db.call("core.record_right_password", signed_in).await.map(|()| Some(user))
    });
    check.await.map_err(Error::internal)?
}

#[derive(Deserialize, ToSchema)]
pub struct LoginIn {
    username: Text,
    password: Text,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoginOut {
    pub token: String,
    user_id: Id,
    role: String,
    display_name: String,
}

pub async fn login(Visitor { app, client }: Visitor, (): (), input: LoginIn) -> Reply<LoginOut> {
    app.clients.sign_ins.admit(client)?;
    let user = check_password(&app.db, client.to_string(), input.username.0, input.password.0).await?;
    let user = user.ok_or_else(|| Error::named("BAD_CREDENTIALS", []))?;
    let claims = Claims { user_id: user.user_id, credential_version: user.credential_version, api_token_id: None };
    // The key may have been rotated a moment ago.
    app.keys.reload(&app.db).await;
    let token = app.keys.sign(claims, Some(user.lifetime_seconds))?;
    Ok(LoginOut { token, user_id: Id(user.user_id), role: user.role, display_name: user.display_name })
}

async fn rotate_key(call: Call, (): (), _: NoInput) -> Reply<()> {
    let app = call.app.clone();
    call.run::<()>().await?;
    app.keys.reload(&app.db).await;
    Ok(())
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangePasswordIn {
    old_password: Text,
    new_password: Text,
}

async fn change_password(call: Call, (): (), input: ChangePasswordIn) -> Reply<()> {
    call.authorize().await?;
    let own_name = Statement::new("select username from core.app_user where id = $1", vec![call.user_id().into()]);
    let username = call.app.db.rows(own_name).await?.first().map(|row| row.get(0)).unwrap_or_default();
    // Whoever holds a token of the account is one guesser, wherever they are.
    if check_password(&call.app.db, "signed in".into(), username, input.old_password.0).await?.is_none() {
        return Err(Error::named("OLD_PASSWORD_WRONG", []));
    }
    call.arg(password::hash("newPassword", input.new_password.0).await?).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateApiTokenIn {
    /// Whom the token acts as; the caller if absent.
    user_id: Option<Id>,
    name: Text,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreatedApiToken {
    token_id: i64,
    user_id: i64,
    credential_version: i32,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateApiTokenOut {
    token_id: Id,
    /// Shown this once.
    token: String,
}

async fn create_api_token(call: Call, (): (), input: CreateApiTokenIn) -> Reply<CreateApiTokenOut> {
    let app = call.app.clone();
    let CreatedApiToken { token_id, user_id, credential_version } =
        call.never_stored().arg(input.user_id).arg(input.name).run().await?;
    let token = app.keys.sign(Claims { user_id, credential_version, api_token_id: Some(token_id) }, None)?;
    Ok(CreateApiTokenOut { token_id: Id(token_id), token })
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ApiTokenOut {
    token_id: Id,
    name: String,
    user_id: Id,
    display_name: String,
    created_at: Instant,
    active: bool,
}

async fn list_api_tokens(call: Call, (): (), _: NoInput) -> Reply<Page<ApiTokenOut>> {
    call.run().await
}
