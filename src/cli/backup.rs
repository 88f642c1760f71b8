//! `holdfast backup`, and the private database's daily backups. Neither migrates.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::Database;
use crate::db::dump::{Dumper, UNFINISHED};
use crate::db::private::folders;
use crate::db::{Db, Error, Statement, args};

const DAILY: &str = "daily";
const DAILY_BACKUPS_KEPT: usize = 14;
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// A backup must not be what fills the database's disk.
const SPARE_BYTES: u64 = 256 << 20;

pub async fn run(file: Option<PathBuf>, data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    let database = Database::open_existing(data_dir)?;
    ensure!(database.is_holdfasts().await?, "this database has no Holdfast data to back up");
    let file = std::path::absolute(file.unwrap_or_else(|| name_for_now("holdfast").into()))?;
    let bytes = database.dumper().await?.dump(&file)?;
    println!("Wrote {} ({bytes} bytes). Keep a copy on another machine.", file.display());
    // A standby, or a database that is yet to be upgraded, cannot keep the record. The backup is no worse for it.
    if let Err(cause) = record(&database.small_pool()?, "MANUAL", &Ok((file, bytes))).await {
        eprintln!("The console will not list it: {cause}");
    }
    Ok(())
}

/// Such as `daily-20271001T190000Z.dump`, so that names sort by age.
pub fn name_for_now(prefix: &str) -> String {
    format!("{prefix}-{}.dump", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ"))
}

pub fn make_private_folder(folder: &Path) -> anyhow::Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    made.with_context(|| format!("cannot create {}", folder.display()))
}

/// Goes on in the background, if the database is a private one.
pub async fn keep_daily(database: &Database) -> anyhow::Result<()> {
    let Some(folder) = database.backup_folder() else { return Ok(()) };
    let (db, dumper) = (database.small_pool()?, Arc::new(database.dumper().await?));
    tokio::spawn(async move {
        loop {
            let due = db.rows(Statement::new("select where outbox.is_backup_due()", Vec::new())).await;
            if due.is_ok_and(|rows| !rows.is_empty()) {
                let (dumper, folder) = (dumper.clone(), folder.clone());
                let Ok(made) = tokio::task::spawn_blocking(move || make_daily(&dumper, &folder)).await else { return };
                if let Err(cause) = &made {
                    tracing::error!("the daily backup failed: {cause:#}");
                }
                // Unrecorded, it would be made again at once, and copies of one moment would push out the older days.
                while record(&db, "DAILY", &made).await.is_err() {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    });
    Ok(())
}

fn make_daily(dumper: &Dumper, folder: &Path) -> anyhow::Result<(PathBuf, u64)> {
    make_private_folder(folder)?;
    let mut earlier = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // A younger one may be that of a `holdfast backup` that is running.
        let is_old = || entry.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|age| age.as_secs() > 3600);
        if name.ends_with(UNFINISHED) && is_old().is_some() {
            fs::remove_file(entry.path())?;
        } else if name.starts_with(&format!("{DAILY}-")) && name.ends_with(".dump") {
            earlier.push(entry.path());
        }
    }
    earlier.sort();

    let needed = SPARE_BYTES + 2 * earlier.last().and_then(|last| last.metadata().ok()).map_or(0, |last| last.len());
    let free = folders::free_bytes(folder).unwrap_or(u64::MAX);
    ensure!(
        free >= needed,
        "磁盘空间不足 / the disk is nearly full: {} MiB are free, and {} are needed",
        free >> 20,
        needed >> 20
    );

    let file = folder.join(name_for_now(DAILY));
    let bytes = dumper.dump(&file)?;
    for surplus in earlier.iter().rev().skip(DAILY_BACKUPS_KEPT - 1) {
        if let Err(cause) = fs::remove_file(surplus) {
            tracing::warn!("cannot remove {}: {cause}", surplus.display());
        }
    }
    Ok((file, bytes))
}

async fn record(db: &Db, kind: &str, made: &anyhow::Result<(PathBuf, u64)>) -> Result<(), Error> {
    let (file, bytes) = made.as_ref().ok().map(|(file, bytes)| (file.display().to_string(), *bytes as i64)).unzip();
    let error = made.as_ref().err().map(|cause| format!("{cause:#}"));
    db.call("outbox.record_backup", args! { kind: kind, file: file, bytes: bytes, error: error }).await
}
