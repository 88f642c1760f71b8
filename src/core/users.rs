//! Staff accounts.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::choices::Role;
use super::password;
use crate::db::Fields;
use crate::http::{Api, Call, Id, NoInput, Reply, Text};

pub fn routes(api: &mut Api) {
    api.get::<NoInput, UserOut>("/v3/admin/auth/me", "core.read_own_user");
    api.post_to("/v3/admin/users", "core.create_user", create).passing::<NewUser>();
    api.list::<ListUsersIn, UserOut>("/v3/admin/users", "core.list_users");
    api.put::<UpdateUserIn, ()>("/v3/admin/users/{userId}", "core.update_user");
    api.post::<NoInput, ()>("/v3/admin/users/{userId}/disable", "core.disable_user");
    api.post::<NoInput, ()>("/v3/admin/users/{userId}/enable", "core.enable_user");
    api.post_to("/v3/admin/users/{userId}/password", "core.set_password", set_password).passing::<NewPassword>();
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserOut {
    pub user_id: Id,
    pub username: String,
    pub display_name: String,
    pub role: Role,
    pub disabled: bool,
    pub version: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CreateUserIn {
    username: Text,
    password: Text,
    /// The username if absent.
    display_name: Option<Text>,
    role: Role,
}

#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateUserOut {
    pub user_id: Id,
}

#[derive(Fields!)]
struct NewUser {
    username: Text,
    password_hash: String,
    display_name: Option<Text>,
    role: Role,
}

async fn create(call: Call, input: CreateUserIn) -> Reply<CreateUserOut> {
    let CreateUserIn { username, password, display_name, role } = input;
    call.authorize().await?;
    let password_hash = password::hash("password", password.0).await?;
    call.run(NewUser { username, password_hash, display_name, role }).await
}

#[derive(Deserialize, ToSchema, Fields!)]
pub struct ListUsersIn {
    keyword: Option<Text>,
    role: Option<Role>,
}

#[derive(Deserialize, ToSchema, Fields!)]
#[serde(rename_all = "camelCase")]
struct UpdateUserIn {
    display_name: Option<Text>,
    role: Option<Role>,
}

#[derive(Deserialize, ToSchema)]
struct SetPasswordIn {
    password: Text,
}

#[derive(Fields!)]
pub(super) struct NewPassword {
    pub password_hash: String,
}

async fn set_password(call: Call, input: SetPasswordIn) -> Reply<()> {
    call.authorize().await?;
    call.run(NewPassword { password_hash: password::hash("password", input.password.0).await? }).await
}
