//! Where Holdfast keeps its own files. Root's are outside its home, which PostgreSQL's account cannot enter.

use std::path::PathBuf;

use anyhow::Context;
use nix::unistd::geteuid;

pub fn data() -> anyhow::Result<PathBuf> {
    folder("/var/lib", "XDG_DATA_HOME", ".local/share")
}

pub fn cache() -> anyhow::Result<PathBuf> {
    folder("/var/cache", "XDG_CACHE_HOME", ".cache")
}

fn folder(for_root: &str, variable: &str, below_home: &str) -> anyhow::Result<PathBuf> {
    let parent = match std::env::var_os(variable) {
        _ if geteuid().is_root() => for_root.into(),
        Some(chosen) => chosen.into(),
        None => std::env::home_dir().context("there is no home folder")?.join(below_home),
    };
    Ok(parent.join("holdfast"))
}
