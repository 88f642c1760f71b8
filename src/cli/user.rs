//! Accounts from the command line: the first administrator, and one who is locked out.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Subcommand;

use super::Database;
use crate::core::password::{self, LEAST_CHARACTERS, MOST_CHARACTERS};
use crate::db::Statement;

pub const PASSWORD_VARIABLE: &str = "HOLDFAST_PASSWORD";

#[derive(Subcommand)]
pub enum Command {
    /// Create an account. The password comes from a prompt, or from HOLDFAST_PASSWORD
    Add {
        name: String,
        /// SUPER_ADMIN, HOUSE_COORDINATOR, HOUSE_LEAD, ORDER_ENTRY, VEHICLE_MANAGER, REVENUE_MANAGER or FINANCE
        #[arg(long)]
        role: String,
        /// What colleagues see [default: the name]
        #[arg(long)]
        display_name: Option<String>,
    },
    /// Give an account a new password, which signs it out everywhere
    Password { name: String },
}

pub async fn run(command: Command, data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    let hash = hash(read_password()?).await?;
    let database = Database::open(data_dir)?;
    database.migrate().await?;
    let (sql, args, done) = match command {
        Command::Add { name, role, display_name } => (
            "select core.create_user(core.system_actor(), $1, $2, $3, $4)",
            vec![name.clone().into(), display_name.into(), role.into(), hash.into()],
            format!("Created {name}."),
        ),
        Command::Password { name } => (
            "select core.set_password(core.system_actor(), ops.user_id($1), $2)::text",
            vec![name.clone().into(), hash.into()],
            format!("Changed the password of {name}."),
        ),
    };
    database.small_pool()?.rows(Statement::new(sql, args)).await?;
    println!("{done}");
    Ok(())
}

pub async fn hash(password: String) -> anyhow::Result<String> {
    let hashed = password::hash("password", password).await;
    hashed.map_err(|_| anyhow::anyhow!("a password needs {LEAST_CHARACTERS} to {MOST_CHARACTERS} characters"))
}

fn read_password() -> anyhow::Result<String> {
    if let Ok(password) = std::env::var(PASSWORD_VARIABLE) {
        return Ok(password);
    }
    let ask =
        |prompt| rpassword::prompt_password(prompt).context(format!("no terminal to ask on: set {PASSWORD_VARIABLE}"));
    let password = ask("Password: ")?;
    ensure!(password == ask("Again: ")?, "the two passwords differ");
    Ok(password)
}
