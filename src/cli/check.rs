//! `holdfast check`. It changes nothing, so it does not migrate.

use anyhow::{Context, ensure};

use super::Database;

pub async fn run(database: &Database) -> anyhow::Result<()> {
    let mut client = database.target.connect().await?;
    let pass = client.transaction().await?;
    // The role's timeout suits requests, and not a pass over every row.
    pass.batch_execute("set local statement_timeout = 0").await?;
    let findings = pass.query_typed("select invariant, subject, detail from ops.check_invariants()", &[]).await;
    let findings = findings.context("cannot run the checks; if the database is new, run `holdfast migrate`")?;
    for finding in &findings {
        println!("{}\t{}\t{}", finding.get::<_, &str>(0), finding.get::<_, &str>(1), finding.get::<_, &str>(2));
    }
    ensure!(findings.is_empty(), "findings: {}", findings.len());
    println!("All invariants hold.");
    Ok(())
}
