//! `holdfast sale`.

use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Command {}

pub async fn run(_command: Command, _data_dir: Option<PathBuf>) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
