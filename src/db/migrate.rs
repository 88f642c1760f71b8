//! Brings a database up to this binary: the migrations, then the rules in `sql/`, under one lock.

use std::borrow::Cow;

use anyhow::{Context, ensure};
use aws_lc_rs::digest;
use rust_embed::Embed;
use tokio_postgres::Client;
use tokio_postgres::types::Type;

use super::{Target, brief_locks};

refinery::embed_migrations!("migrations");

#[derive(Embed)]
#[folder = "sql"]
struct SqlFiles;

const HISTORY_TABLE: &str = "holdfast_migration";

pub async fn run(target: &Target) -> anyhow::Result<()> {
    // refinery takes no lock and opens its own transactions. Ours is a transaction's, on a second connection,
    // because a session's lock would not survive PgBouncer.
    let mut lock_holder = target.connect().await?;
    check_server(&lock_holder).await?;
    let lock = lock_holder.transaction().await?;
    lock.batch_execute(
        "set local statement_timeout = 0; set local lock_timeout = 0; set local idle_in_transaction_session_timeout = 0;
         select pg_advisory_xact_lock(hashtextextended('core:migrator', 0))",
    )
    .await?;

    let mut client = target.connect().await?;
    brief_locks::keep_trying(async || apply_migrations(&mut client).await)
        .await
        .context("cannot migrate the database")?;
    brief_locks::keep_trying(async || install_rules(&mut client).await).await.context("cannot install the rules")?;
    Ok(lock.commit().await?)
}

/// The text of a file in `sql/`.
fn sql_file(path: &str) -> anyhow::Result<String> {
    let bytes: Cow<[u8]> = SqlFiles::get(path).with_context(|| format!("sql/{path} is not embedded"))?.data;
    Ok(String::from_utf8(bytes.into_owned())?)
}

pub async fn check_server(client: &Client) -> anyhow::Result<()> {
    let sql = "select current_setting('server_version_num')::int, current_setting('server_encoding')";
    let row = client.query_typed_one(sql, &[]).await?;
    let (version, encoding): (i32, &str) = (row.get(0), row.get(1));
    ensure!(version >= 150_000, "Holdfast needs PostgreSQL 15 or newer, and this is {}", version / 10_000);
    ensure!(encoding == "UTF8", "Holdfast needs a UTF8 database, and this one is {encoding}");
    Ok(())
}

async fn apply_migrations(client: &mut Client) -> anyhow::Result<()> {
    // Migrations that only a newer binary knows are no error: this one keeps serving during a rolling upgrade.
    let mut runner = migrations::runner().set_abort_missing(false);
    runner.set_migration_table_name(HISTORY_TABLE);
    for migration in runner.run_async(&mut brief_locks::Limited(client)).await?.applied_migrations() {
        tracing::info!(%migration, "applied");
    }

    // That switch also lets refinery skip an unapplied version below the newest one.
    let applied = runner.get_applied_migrations_async(client).await?;
    for migration in runner.get_migrations() {
        ensure!(applied.contains(migration), "{migration} was never applied, though a later migration was");
    }
    Ok(())
}

async fn install_rules(client: &mut Client) -> anyhow::Result<()> {
    let revision: i64 = sql_file("REVISION")?.trim().parse()?;
    let files = files_included_by("install.sql")?;
    let mut hasher = digest::Context::new(&digest::SHA256);
    files.iter().for_each(|(_, sql)| hasher.update(sql.as_bytes()));
    let checksum = hex::encode(hasher.finish());

    let installed = client.query_typed_one("select revision, checksum from core.installed_rules", &[]).await?;
    if installed.get::<_, i64>(0) > revision {
        tracing::info!("the database has newer rules than this binary; leaving them");
        return Ok(());
    } else if installed.get::<_, i64>(0) == revision && installed.get::<_, &str>(1) == checksum {
        return Ok(());
    }

    let transaction = client.transaction().await?;
    transaction.batch_execute(brief_locks::LIMITS).await?;
    for (path, sql) in &files {
        transaction.batch_execute(sql).await.with_context(|| format!("sql/{path}"))?;
    }
    let stamp = "update core.installed_rules set revision = $1, checksum = $2";
    transaction.execute_typed(stamp, &[(&revision, Type::INT8), (&checksum, Type::TEXT)]).await?;
    transaction.commit().await?;
    tracing::info!(revision, "installed the rules");
    Ok(())
}

/// The paths and texts that an `install.sql` names with psql's `\ir`, in order.
pub fn files_included_by(manifest: &str) -> anyhow::Result<Vec<(String, String)>> {
    let folder = manifest.trim_end_matches("install.sql");
    let mut files = Vec::new();
    for name in sql_file(manifest)?.lines().filter_map(|line| line.strip_prefix("\\ir ")) {
        let path = format!("{folder}{name}");
        if name.ends_with("install.sql") {
            files.extend(files_included_by(&path)?);
        } else {
            files.push((path.clone(), sql_file(&path)?));
        }
    }
    Ok(files)
}
