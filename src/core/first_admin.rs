//! The first run: a link that creates the first administrator, and the address that links start with.

use std::net::{Ipv4Addr, SocketAddr};

use macro_rules_attribute::derive;
use serde::Deserialize;
use utoipa::ToSchema;

use super::password;
use super::users::CreateUserOut;
use crate::db::{Db, Fields, Statement, args};
use crate::http::client::Visitor;
use crate::http::{Api, Reply, Text};

pub fn routes(api: &mut Api) {
    let summary = "Create the first administrator, with the token of the link that `serve` printed.";
    api.open("/v3/admin/auth/first-admin", ("core.create_first_admin", summary), create).passing::<FirstAdmin>();
}

/// Notes where the service listens, and prints what a person must do before it can be used.
/// The link is a credential, so it goes to the terminal and never to the log.
pub async fn greet(db: &Db, listening: SocketAddr) -> anyhow::Result<()> {
    let everywhere = listening.ip().is_unspecified();
    let address = if everywhere { (Ipv4Addr::LOCALHOST, listening.port()).into() } else { listening };
    let url = format!("http://{address}");
    db.rows(Statement::new("select core.note_listening($1)::text", vec![url.clone().into()])).await?;

    let state = "select core.new_first_admin_link(), core.links_are_local(), core.setting('core.public_url')";
    for row in db.rows(Statement::new(state, Vec::new())).await? {
        if let Some(token) = row.get::<_, Option<&str>>(0) {
            println!("There is no administrator yet. Open this link within 24 hours to create one; it works once.");
            println!("还没有管理员。请在 24 小时内打开下面的链接来创建，链接只能使用一次。");
            println!("  {url}/welcome/{token}");
            if everywhere {
                println!("From another machine, put this one's name or address in place of 127.0.0.1.");
            }
        } else if row.get(1) {
            let public_url: &str = row.get(2);
            println!("Links start with {public_url}, which hotels, drivers and buyers cannot open: see {url}/setup");
        }
    }
    Ok(())
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FirstAdminIn {
    token: Text,
    username: Text,
    password: Text,
    /// The username if absent.
    display_name: Option<Text>,
    /// Becomes `core.public_url`, unless that was set or this is a loopback address.
    public_url: Option<Text>,
}

#[derive(Fields!)]
struct FirstAdmin {
    token: Text,
    username: Text,
    password_hash: String,
    display_name: Option<Text>,
    public_url: Option<Text>,
}

async fn create(Visitor { app, .. }: Visitor, input: FirstAdminIn) -> Reply<CreateUserOut> {
    let FirstAdminIn { token, username, password, display_name, public_url } = input;
    // A stranger never gets a turn at hashing.
    app.db.call::<bool>("core.check_first_admin_link", args! { token: token.clone() }).await?;
    let password_hash = password::hash("password", password.0).await?;
    app.db
        .call("core.create_first_admin", FirstAdmin { token, username, password_hash, display_name, public_url })
        .await
}
