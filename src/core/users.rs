//! Staff accounts.

use axum::http::Method;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::password;
use crate::http::{Api, Call, Id, NoInput, Page, Reply, Text};

pub fn routes(api: &mut Api) {
    api.route(Method::GET, "/v3/admin/auth/me", "core.read_own_user", read_own);
    api.route(Method::POST, "/v3/admin/users", "core.create_user", create);
    api.list("/v3/admin/users", "core.list_users", list);
    api.route(Method::PUT, "/v3/admin/users/{userId}", "core.update_user", update);
    api.route(Method::POST, "/v3/admin/users/{userId}/disable", "core.disable_user", Call::on_id);
    api.route(Method::POST, "/v3/admin/users/{userId}/enable", "core.enable_user", Call::on_id);
    api.route(Method::POST, "/v3/admin/users/{userId}/password", "core.set_password", set_password);
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UserOut {
    user_id: Id,
    username: String,
    display_name: String,
    role: String,
    disabled: bool,
    version: String,
}

async fn read_own(call: Call, (): (), _: NoInput) -> Reply<UserOut> {
    call.run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateUserIn {
    username: Text,
    password: Text,
    /// The username if absent.
    display_name: Option<Text>,
    role: Text,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct CreateUserOut {
    user_id: Id,
}

async fn create(call: Call, (): (), input: CreateUserIn) -> Reply<CreateUserOut> {
    call.authorize().await?;
    let hash = password::hash("password", input.password.0).await?;
    call.arg(input.username).arg(input.display_name).arg(input.role).arg(hash).run().await
}

#[derive(Deserialize, ToSchema)]
struct ListUsersIn {
    keyword: Option<Text>,
    role: Option<Text>,
}

async fn list(call: Call, (): (), input: ListUsersIn) -> Reply<Page<UserOut>> {
    call.arg(input.keyword).arg(input.role).run().await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct UpdateUserIn {
    display_name: Option<Text>,
    role: Option<Text>,
}

async fn update(call: Call, user: Id, input: UpdateUserIn) -> Reply<()> {
    call.arg(user).arg(input.display_name).arg(input.role).run().await
}

#[derive(Deserialize, ToSchema)]
struct SetPasswordIn {
    password: Text,
}

async fn set_password(call: Call, user: Id, input: SetPasswordIn) -> Reply<()> {
    call.authorize().await?;
    let hash = password::hash("password", input.password.0).await?;
    call.arg(user).arg(hash).run().await
}
