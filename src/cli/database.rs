//! Which database a command works on: `DATABASE_URL`, or else a private one.

use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::db::private::{PrivatePostgres, folders};
use crate::db::{Db, Target, migrate};

const PRIVATE_DATABASE: &str = "postgres";

pub struct Database {
    pub target: Target,
    private: Option<PrivatePostgres>,
}

impl Database {
    pub fn open(data_dir: Option<PathBuf>) -> anyhow::Result<Self> {
        match std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty()) {
            Some(url) => Ok(Self { target: Target::parse(&url).context("cannot use DATABASE_URL")?, private: None }),
            None => Self::private(PrivatePostgres::durable(&data_dir.map_or_else(folders::data, Ok)?)?),
        }
    }

    pub fn private(server: PrivatePostgres) -> anyhow::Result<Self> {
        let target = Target::parse(&format!("{}&sslmode=disable", server.url(PRIVATE_DATABASE)))?;
        Ok(Self { target, private: Some(server) })
    }

    /// Safe to print, unlike `DATABASE_URL`, which may hold a password.
    pub fn private_url(&self) -> Option<String> {
        self.private.as_ref().map(|server| server.url(PRIVATE_DATABASE))
    }

    /// A private server stops with its owner, so a second long-running process must not lean on it unawares.
    pub fn insist_on_owning(&self) -> anyhow::Result<()> {
        match &self.private {
            Some(server) if !server.is_ours() => bail!(
                "another holdfast runs the database in this data folder. To share it, set DATABASE_URL='{}'",
                server.url(PRIVATE_DATABASE)
            ),
            _ => Ok(()),
        }
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        migrate::run(&self.target).await
    }

    /// For a command that makes a few calls and ends.
    pub fn small_pool(&self) -> anyhow::Result<Db> {
        Db::new(&self.target, 2)
    }
}
