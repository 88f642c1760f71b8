//! Which database a command works on: `DATABASE_URL`, or else a private one.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use crate::db::dump::Dumper;
use crate::db::private::{PrivatePostgres, binaries, folders};
use crate::db::{Db, Target, migrate};

const PRIVATE_DATABASE: &str = "postgres";
const BACKUPS: &str = "backups";

pub struct Database {
    pub target: Target,
    private: Option<PrivatePostgres>,
}

impl Database {
    /// Never starts afresh beside the backups of a database that has gone: in time its own would push those out.
    pub fn open(data_dir: Option<PathBuf>) -> anyhow::Result<Self> {
        if url_from_environment().is_none() {
            let folder = data_dir.clone().map_or_else(folders::data, Ok)?;
            let backups = folder.join(BACKUPS);
            if backups.read_dir().is_ok_and(|mut files| files.next().is_some()) {
                let backups = backups.display();
                ensure!(
                    folder.join("postgres").exists(),
                    "the database is gone, but {backups} has backups: `holdfast restore` the latest. To start with an \
                     empty database, move that folder away"
                );
                return Self::open_even_if_lost(data_dir).with_context(|| {
                    format!(
                        "cannot start the database. If it is damaged, move its folder `postgres` aside and `holdfast \
                         restore` the latest backup in {backups}"
                    )
                });
            }
        }
        Self::open_even_if_lost(data_dir)
    }

    pub fn open_even_if_lost(data_dir: Option<PathBuf>) -> anyhow::Result<Self> {
        match url_from_environment() {
            Some(url) => Ok(Self { target: Target::parse(&url).context("cannot use DATABASE_URL")?, private: None }),
            None => Self::private(PrivatePostgres::durable(&data_dir.map_or_else(folders::data, Ok)?)?),
        }
    }

    /// Where opening would make a new private database, a mistyped folder is the likelier reason.
    pub fn open_existing(data_dir: Option<PathBuf>) -> anyhow::Result<Self> {
        if url_from_environment().is_none() {
            let folder = data_dir.clone().map_or_else(folders::data, Ok)?;
            ensure!(folder.join("postgres").exists(), "{} has no database: give its --data-dir", folder.display());
        }
        Self::open(data_dir)
    }

    pub fn private(server: PrivatePostgres) -> anyhow::Result<Self> {
        let target = Target::parse(&format!("{}&sslmode=disable", server.url(PRIVATE_DATABASE)))?;
        Ok(Self { target: target.stored_in(server.folder()), private: Some(server) })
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

    pub fn is_run_by_another(&self) -> bool {
        self.private.as_ref().is_some_and(|server| !server.is_ours())
    }

    pub async fn is_holdfasts(&self) -> anyhow::Result<bool> {
        let sql = "select to_regclass('core.installed_rules') is not null";
        Ok(self.target.connect().await?.query_typed_one(sql, &[]).await?.get(0))
    }

    /// Only a private database has one.
    pub fn backup_folder(&self) -> Option<PathBuf> {
        self.private.as_ref().map(|server| server.folder().with_file_name(BACKUPS))
    }

    pub async fn dumper(&self) -> anyhow::Result<Dumper> {
        let programs = match &self.private {
            Some(server) => server.program(""),
            None => {
                let sql = "select current_setting('server_version_num')::int / 10000";
                let major: i32 = self.target.connect().await?.query_typed_one(sql, &[]).await?.get(0);
                binaries::find_clients(major as u32)?
            }
        };
        Ok(Dumper { target: self.target.clone(), programs })
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        migrate::run(&self.target).await
    }

    /// For a command that makes a few calls and ends.
    pub fn small_pool(&self) -> anyhow::Result<Db> {
        Db::new(&self.target, 2)
    }
}

fn url_from_environment() -> Option<String> {
    std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty())
}
