//! Where Holdfast keeps its own files. Root's are outside its home, which PostgreSQL's account cannot enter.

use std::path::{Path, PathBuf};

use anyhow::Context;
use nix::sys::statvfs::statvfs;
use nix::unistd::geteuid;

pub fn data() -> anyhow::Result<PathBuf> {
    folder("/var/lib", "XDG_DATA_HOME", ".local/share")
}

/// systemd sets the variable for a unit with `CacheDirectory=`, whose user may have no home.
pub fn cache() -> anyhow::Result<PathBuf> {
    match std::env::var_os("CACHE_DIRECTORY") {
        Some(given) => Ok(given.into()),
        None => folder("/var/cache", "XDG_CACHE_HOME", ".cache"),
    }
}

/// On the folder's disk, without what is reserved for root.
#[allow(clippy::useless_conversion, reason = "the counts are narrower on macOS")]
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = statvfs(folder).ok().filter(|disk| disk.blocks() > 0)?;
    Some(u64::from(disk.blocks_available()) * u64::from(disk.fragment_size()))
}

fn folder(for_root: &str, variable: &str, below_home: &str) -> anyhow::Result<PathBuf> {
    let parent = match std::env::var_os(variable) {
        _ if geteuid().is_root() => for_root.into(),
        Some(chosen) => chosen.into(),
        None => std::env::home_dir().context("there is no home folder")?.join(below_home),
    };
    Ok(parent.join("holdfast"))
}
