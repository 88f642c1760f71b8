//! `holdfast sale`: the `ops` functions for a bad night. Partners are called by a running server's workers.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::Subcommand;
use jiff::civil::Date;

use super::Database;
use crate::db::{Arg, Db, Statement};
use crate::http;

const ANSWER_TIME_LIMIT: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Command {
    #[command(subcommand)]
    tool: Tool,
}

#[derive(Subcommand)]
enum Tool {
    /// Compare the channels' stock with each PMS, and take any excess off sale
    CheckStock {
        /// Only show what differs
        #[arg(long)]
        dry_run: bool,
    },
    /// Ask about stuck orders, then confirm them, cancel them or give them to a person
    FixOrders {
        /// Only show what would be done
        #[arg(long)]
        dry_run: bool,
    },
    /// Show each condition for a member and a stay, with its value and its verdict
    ExplainEligibility(Stay),
}

#[derive(clap::Args)]
struct Stay {
    /// The campaign's code
    #[arg(long)]
    campaign: String,
    /// The member's phone number
    #[arg(long)]
    phone: String,
    #[arg(long, value_name = "ID")]
    room_type: i64,
    #[arg(long, value_name = "DATE")]
    check_in: Date,
    #[arg(long, value_name = "DATE")]
    check_out: Date,
    /// [default: the campaign's first]
    #[arg(long)]
    channel: Option<String>,
    #[arg(long, default_value_t = 1)]
    rooms: i32,
    #[arg(long, default_value_t = 1)]
    guests: i32,
    #[arg(long)]
    payment_method: Option<String>,
    #[arg(long, value_name = "ID")]
    device: Option<String>,
}

pub async fn run(command: Command, data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    let database = Database::open(data_dir)?;
    let db = database.small_pool()?;
    match command.tool {
        Tool::CheckStock { dry_run } => check_stock(&db, dry_run).await,
        Tool::FixOrders { dry_run } => fix_orders(&db, dry_run).await,
        Tool::ExplainEligibility(stay) => explain(&db, stay).await,
    }
}

/// Prints a query's rows under their column names, separated by tabs, or else `if_none`.
async fn show(db: &Db, query: &str, args: Vec<Arg>, if_none: &str) -> anyhow::Result<()> {
    let sql = format!(
        "select c.names, c.cells from ({query}) r, lateral (
           select string_agg(key, E'\\t') as names, string_agg(coalesce(value, ''), E'\\t') as cells
           from json_each_text(to_json(r))) c"
    );
    let rows = db.rows(Statement::new(sql, args)).await?;
    println!("{}", rows.first().map_or(if_none, |row| row.get(0)));
    rows.iter().for_each(|row| println!("{}", row.get::<_, &str>(1)));
    Ok(())
}

/// Whether a query came to have no rows in time.
async fn wait_until_empty(db: &Db, query: &str, args: impl Fn() -> Vec<Arg>) -> anyhow::Result<bool> {
    let deadline = Instant::now() + ANSWER_TIME_LIMIT;
    while Instant::now() < deadline {
        if db.rows(Statement::new(query, args())).await?.is_empty() {
            return Ok(true);
        }
        tokio::time::sleep(POLL).await;
    }
    Ok(false)
}

async fn check_stock(db: &Db, dry_run: bool) -> anyhow::Result<()> {
    // Only look at first, so that what is printed is the difference and not its repair.
    let asked = db.rows(Statement::new("select unnest(sale.ask_about_stock(p_dry_run => true))", Vec::new())).await?;
    let asked = || vec![asked.iter().map(|row| http::Id(row.get(0))).collect::<Vec<_>>().into()];
    let unanswered = "select from outbox.event e where id = any ($1)
        and (ended_at is null or exists (select from outbox.news where event_id = e.id))";
    ensure!(wait_until_empty(db, unanswered, asked).await?, "no answer from the PMS: is `holdfast serve` running?");

    show(db, "select * from ops.check_stock($1)", vec![dry_run.into()], "No night differs from its PMS.").await?;
    let failed = "select from outbox.event where id = any ($1) and outcome is distinct from 'ACCEPTED'";
    let failed = db.rows(Statement::new(failed, asked())).await?.len();
    ensure!(failed == 0, "room types whose PMS did not answer, and whose figures are old or missing: {failed}");
    Ok(())
}

async fn fix_orders(db: &Db, dry_run: bool) -> anyhow::Result<()> {
    if dry_run {
        return show(db, "select * from ops.fix_orders(true)", Vec::new(), "No order is stuck.").await;
    }
    let stuck = db.rows(Statement::new("select order_no from ops.fix_orders()", Vec::new())).await?;
    let settled = wait_until_empty(db, "select from ops.fix_orders()", Vec::new).await?;
    let stuck: Vec<http::Text> = stuck.iter().map(|row| http::Text(row.get(0))).collect();
    let query = "select order_no, status, total from ops.sale_orders where order_no = any ($1) order by order_id";
    show(db, query, vec![stuck.into()], "No order is stuck.").await?;
    ensure!(settled, "some orders are still stuck: run this again");
    Ok(())
}

async fn explain(db: &Db, stay: Stay) -> anyhow::Result<()> {
    let mut args = vec![stay.campaign.into(), stay.phone.into(), stay.room_type.into()];
    args.extend([http::Date(stay.check_in).into(), http::Date(stay.check_out).into(), stay.channel.into()]);
    args.extend([stay.rooms.into(), stay.guests.into(), stay.payment_method.into(), stay.device.into()]);
    show(db, "select * from ops.explain_eligibility($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", args, "").await
}
