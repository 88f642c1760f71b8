//! `holdfast import`: the same reading and the same SQL call as an upload.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::Database;
use crate::db::{Db, Statement, args};
use crate::house::sheets::{Orders, RoomingLists};
use crate::http::catalogue::Catalogue;
use crate::sheets::import::{self, ImportOut};
use crate::sheets::{Import, MOST_FILE_BYTES};
use crate::stock::Rates;

#[derive(clap::Args)]
pub struct Command {
    kind: Kind,
    /// An xlsx, xls, CSV or TSV file
    file: PathBuf,
    /// Say what would happen, and change nothing
    #[arg(long)]
    preview: bool,
    /// Write a blank workbook to FILE instead
    #[arg(long, conflicts_with_all = ["preview", "user"])]
    template: bool,
    /// Act as this user, with their role
    #[arg(long, value_name = "NAME", default_value = "system")]
    user: String,
}

#[derive(Clone, clap::ValueEnum)]
enum Kind {
    /// Rate sheets and allotment grids
    Rates,
    /// Orders, with any rooms that are confirmed already
    Orders,
    /// The guests of orders, and who shares a room
    RoomingLists,
}

pub async fn run(command: Command, data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    match command.kind {
        Kind::Rates => run_as::<Rates>(command, data_dir).await,
        Kind::Orders => run_as::<Orders>(command, data_dir).await,
        Kind::RoomingLists => run_as::<RoomingLists>(command, data_dir).await,
    }
}

async fn run_as<I: Import>(command: Command, data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    let file = command.file.display();
    if command.template {
        let blank = I::template()?.bytes;
        let written = std::fs::File::create_new(&command.file).and_then(|mut to| std::io::copy(&mut &*blank, &mut to));
        return written.map(drop).with_context(|| format!("cannot create {file}"));
    }
    let bytes = read_up_to_limit(&command.file).with_context(|| format!("cannot read {file}"))?;
    let database = Database::open(data_dir)?;
    database.migrate().await?;
    let db = database.small_pool()?;
    let catalogue = Catalogue::load(&db).await?;

    let bar = ProgressBar::new(1).with_style(ProgressStyle::with_template("Reading {wide_bar} {percent:>3}%")?);
    let report = load::<I>(&db, &command, bytes, &bar).await;
    bar.finish_and_clear();
    let report = report.map_err(|error| match error {
        crate::db::Error::Named(..) | crate::db::Error::Refused(_) => anyhow!(catalogue.word(&error, "").en),
        other => other.into(),
    })?;
    print(&report);
    ensure!(report.problems.is_empty(), "this file would be refused");
    Ok(())
}

/// A byte too many is enough for the refusal.
fn read_up_to_limit(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MOST_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

async fn load<I: Import>(
    db: &Db,
    command: &Command,
    bytes: Vec<u8>,
    bar: &ProgressBar,
) -> crate::http::Reply<ImportOut> {
    let name = command.file.file_name().unwrap_or_default().to_string_lossy();
    let args = import::read::<I>(&name, &bytes, &|done, of| {
        if bar.length() != Some(of) {
            bar.set_length(of);
        }
        bar.set_position(done);
    })?;
    drop(bytes);
    bar.set_style(ProgressStyle::default_spinner());
    bar.set_message(if command.preview { "Checking" } else { "Loading" });
    bar.enable_steady_tick(Duration::from_millis(100));

    let user = db.rows(Statement::new("select ops.user_id($1)", vec![command.user.as_str().into()])).await?;
    let args = args.and(args! { actor_id: user[0].get::<_, i64>(0), preview: command.preview });
    Ok(db.call::<ImportOut>(I::OPERATION, args).await?.worded(true))
}

fn print(report: &ImportOut) {
    for (label, remarks) in [("note", &report.notes), ("problem", &report.problems)] {
        for remark in remarks {
            let cell = remark.cell.as_ref().map(|cell| format!("!{cell}")).unwrap_or_default();
            println!("{label}: {}{cell}: {}", remark.sheet, remark.message);
        }
    }
    let ImportOut { new, changed, unchanged, refused, .. } = report;
    println!("Rows: {new} new, {changed} changed, {unchanged} unchanged, {refused} refused.");
    let totals: Vec<String> = report.totals.iter().map(|(name, count)| format!("{name} {count}")).collect();
    println!("Totals: {}.", totals.join(", "));
    println!("{}", if report.preview { "This is a preview: nothing was changed." } else { "Imported." });
}
