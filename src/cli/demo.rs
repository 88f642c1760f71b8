//! A throw-away database, filled from the fixtures that the tests use too.

use std::net::SocketAddr;

use anyhow::Context;

use super::config::Config;
use super::{Database, serve, user};
use crate::connect::simulator::Simulator;
use crate::db::private::PrivatePostgres;
use crate::db::{Statement, migrate};
use crate::outbox::worker;

pub async fn run(listen: Option<SocketAddr>) -> anyhow::Result<()> {
    let partner = Simulator::start();
    partner.be_realistic();
    partner.have_unlucky_phones();
    let config = Config::parse(&partner.config())?;
    let listener = serve::bind(listen.unwrap_or(config.listen))?;
    let database = Database::private(PrivatePostgres::temporary(&["fsync=off"])?)?;
    database.migrate().await?;
    partner.call_back_to(&format!("http://{}", listener.local_addr()?));
    worker::announce(&database.small_pool()?, &config.partners).await?;
    let client = database.target.connect().await?;
    client
        .batch_execute(&format!("select ops.set_setting('core.public_url', 'http://{}')", listener.local_addr()?))
        .await?;
    for (path, sql) in migrate::files_included_by("fixtures/install.sql")? {
        client.batch_execute(&sql).await.with_context(|| format!("sql/{path}"))?;
    }

    let password = std::env::var(user::PASSWORD_VARIABLE).or_else(|_| random_password())?;
    let set_passwords = Statement::new(
        "select username, role, core.set_password(core.system_actor(), id, $1)::text
         from core.app_user where id <> core.system_actor() order by id",
        vec![user::hash(password.clone()).await?.into()],
    );
    println!("Holdfast demo. All its data is invented, and is gone when you press Ctrl-C.\n");
    for account in database.small_pool()?.rows(set_passwords).await? {
        println!("  {:<14}{}", account.get::<_, &str>(0), account.get::<_, &str>(1));
    }
    println!("\nPassword: {password}");
    println!("Partners: simulated. No message is sent, no room is booked and no money moves.");
    println!("Messages: {}/inbox", partner.url());
    println!("Buyers:   http://{}/shop", listener.local_addr()?);
    println!("API docs: http://{}/docs", listener.local_addr()?);
    serve::run(listener, &database, &config).await
}

fn random_password() -> anyhow::Result<String> {
    let mut bytes = [0; 8];
    aws_lc_rs::rand::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}
