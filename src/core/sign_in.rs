//! Getting a token, by password or for a program, and ending one.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::Role;
use super::password::{self, Hasher};
use super::users::{NewPassword, UserOut};
use crate::db::{Db, Error, Fields, args};
use crate::http::client::Visitor;
use crate::http::{Api, Call, Claims, EndedToken, Id, Instant, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.open("/v3/admin/auth/login", ("core.login", "Sign in with a password."), login);
    api.post_to("/v3/admin/auth/logout", "core.sign_out", logout).passing::<EndedToken>();
    api.post_to("/v3/admin/auth/rotate-key", "core.rotate_signing_key", rotate_key);
    api.post_to("/v3/admin/auth/password", "core.change_password", change_password).passing::<NewPassword>();
    let tokens = "/v3/admin/api-tokens";
    api.post_to(tokens, "core.create_api_token", create_api_token).passing::<CreateApiTokenIn>().never_stored();
    api.list::<NoInput, ApiTokenOut>(tokens, "core.list_api_tokens");
    api.delete::<()>("/v3/admin/api-tokens/{tokenId}", "core.revoke_api_token");
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    user_id: i64,
    role: Role,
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
        let guesser = args! { username: username, client: client };
        let found: Option<Credentials> = db.call("core.read_credentials", guesser.clone()).await?;
        let is_right = hasher.matches(password, found.as_ref().map(|found| found.hash.clone())).await?;
        let Some(user) = found.filter(|_| is_right) else {
            return db.call("core.record_wrong_password", guesser).await.map(|()| None);
        };
        db.call("core.record_right_password", guesser.with("user_id", user.user_id)).await.map(|()| Some(user))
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
    role: Role,
    display_name: String,
}

pub async fn login(Visitor { app, client }: Visitor, input: LoginIn) -> Reply<LoginOut> {
    app.clients.sign_ins.admit(client)?;
    let user = check_password(&app.db, client.to_string(), input.username.0, input.password.0).await?;
    let user = user.ok_or_else(|| Error::named("BAD_CREDENTIALS", []))?;
    let claims = Claims { user_id: user.user_id, credential_version: user.credential_version, api_token_id: None };
    // The key may have been rotated a moment ago.
    app.keys.reload(&app.db).await;
    let token = app.keys.sign(claims, Some(user.lifetime_seconds))?;
    Ok(LoginOut { token, user_id: Id(user.user_id), role: user.role, display_name: user.display_name })
}

async fn logout(call: Call, _: NoInput) -> Reply<()> {
    let ended = EndedToken::from(call.actor.token);
    call.run(ended).await
}

async fn rotate_key(call: Call, _: NoInput) -> Reply<()> {
    let app = call.app.clone();
    call.run::<_, ()>(args! {}).await?;
    app.keys.reload(&app.db).await;
    Ok(())
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChangePasswordIn {
    old_password: Text,
    new_password: Text,
}

async fn change_password(call: Call, input: ChangePasswordIn) -> Reply<()> {
    call.authorize().await?;
    let me = args! { actor_id: call.actor.token.claims.user_id };
    let UserOut { username, .. } = call.app.db.call("core.read_own_user", me).await?;
    // Whoever holds a token of the account is one guesser, wherever they are.
    if check_password(&call.app.db, "signed in".into(), username, input.old_password.0).await?.is_none() {
        return Err(Error::named("OLD_PASSWORD_WRONG", []));
    }
    call.run(NewPassword { password_hash: password::hash("newPassword", input.new_password.0).await? }).await
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct CreateApiTokenIn {
    /// Whom the token acts as; the caller if absent.
    user_id: Option<Id>,
    name: Text,
}

#[derive(Deserialize, Serialize)]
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

async fn create_api_token(call: Call, input: CreateApiTokenIn) -> Reply<CreateApiTokenOut> {
    let app = call.app.clone();
    let CreatedApiToken { token_id, user_id, credential_version } = call.run(input).await?;
    let token = app.keys.sign(Claims { user_id, credential_version, api_token_id: Some(token_id) }, None)?;
    Ok(CreateApiTokenOut { token_id: Id(token_id), token })
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiTokenOut {
    pub token_id: Id,
    pub name: String,
    pub user_id: Id,
    pub display_name: String,
    pub created_at: Instant,
    pub active: bool,
}
