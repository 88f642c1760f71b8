//! `holdfast restore`. It loads all of a backup or nothing, and what it replaces it first backs up.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use tokio_postgres::Client;

use super::{Database, backup};

const PAUSE_REASON: &str = "已从备份恢复,等待核对 / restored from a backup, and not yet reviewed";
const HAS_TABLES: &str = "select from pg_tables where schemaname not in ('pg_catalog', 'information_schema') limit 1";
const OTHER_INSTANCES: &str = "select from pg_stat_activity where datname = current_database()
    and application_name like 'holdfast%' and application_name <> current_setting('application_name')";
/// The sessions of an instance that has just stopped take a moment to end.
const LOOKS_FOR_INSTANCES: u32 = 20;
const EMPTY_IT: &str = "drop table holdfast_migration;
    select format('drop schema %I cascade', nspname) from pg_namespace
    where nspname !~ '^pg_' and nspname not in ('public', 'information_schema') \\gexec\n";

pub async fn run(file: &Path, replace: bool, data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    ensure!(file.is_file(), "{} is not a file", file.display());
    let database = Database::open_even_if_lost(data_dir).context(
        "cannot open the database (if a private one is damaged, move its folder `postgres` aside and run this again)",
    )?;
    ensure!(!database.is_run_by_another(), "holdfast is running on this data folder: stop it first");
    let client = database.target.connect().await?;
    crate::db::migrate::check_server(&client).await?;
    insist_on_being_alone(&client).await?;
    let dumper = database.dumper().await?;
    dumper.verify(file)?;

    let has_data = !client.query_typed(HAS_TABLES, &[]).await?.is_empty();
    let mut saved_as = None;
    if has_data {
        ensure!(database.is_holdfasts().await?, "this database has tables, and is not Holdfast's: use an empty one");
        ensure!(replace, "this database has data. To back it up and then replace it, add --replace");
        let folder = database.backup_folder().map_or_else(std::env::current_dir, Ok)?;
        backup::make_private_folder(&folder)?;
        let saved = folder.join(backup::name_for_now("before-restore"));
        dumper.dump(&saved).context("cannot back up what would be replaced, so nothing was changed")?;
        println!("What was there is saved in {}.", saved.display());
        saved_as = Some(saved.display().to_string());
    }

    // In the load's own transaction, so that no moment has the old queue unpaused. It must suit every release's
    // schema. Clearing the checksum has the rules installed afresh, with the grants that they make.
    let pause = format!(
        "set local search_path = holdfast_command, public;
         update outbox.kind set paused_at = now(), pause_reason = '{PAUSE_REASON}'
         where paused_at is null and subject_kind <> 'alert';
         update core.installed_rules set checksum = ''"
    );
    dumper.load(file, if has_data { EMPTY_IT } else { "" }, &pause).context("nothing was restored")?;
    finish(&database, &client, file, saved_as).await.context(
        "the backup is loaded and the outbox paused, but the restore is not finished: run it again with --replace",
    )?;
    println!(
        "Restored {}. Every token has ended. The shop is closed, and nothing but alerts is sent to partners, until an \
         administrator has compared the data with theirs, and settled the anomaly RESTORED in the console.",
        file.display()
    );
    Ok(())
}

async fn insist_on_being_alone(client: &Client) -> anyhow::Result<()> {
    for _ in 0..LOOKS_FOR_INSTANCES {
        if client.query_typed(OTHER_INSTANCES, &[]).await?.is_empty() {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    bail!("holdfast is running on this database: stop every instance first, and any pooler in front of it")
}

async fn finish(database: &Database, client: &Client, file: &Path, saved_as: Option<String>) -> anyhow::Result<()> {
    database.migrate().await?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let text = tokio_postgres::types::Type::TEXT;
    let args = [(&name as _, text.clone()), (&saved_as as _, text.clone()), (&PAUSE_REASON as _, text)];
    client.execute_typed("select ops.finish_restore($1, $2, $3)", &args).await?;
    // A dump has no statistics.
    Ok(client.batch_execute("analyze").await?)
}
