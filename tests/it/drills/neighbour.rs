//! Programs that run beside a test's PostgreSQL, under its account.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

use crate::support::{CLUSTER, eventually, folder_of};

/// A folder that the account owns, and the program started in it, which is stopped on drop.
pub struct Neighbour {
    pub folder: TempDir,
    process: Option<Child>,
}

impl Neighbour {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        let account = std::fs::metadata(folder_of(&CLUSTER)).unwrap();
        std::os::unix::fs::chown(&folder, Some(account.uid()), Some(account.gid())).unwrap();
        Self { folder, process: None }
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let account = std::fs::metadata(&self.folder).unwrap();
        let mut command = Command::new(program.as_ref());
        command.uid(account.uid()).gid(account.gid()).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    /// Returns once `url` takes connections.
    pub async fn start(&mut self, command: &mut Command, url: &str) {
        let spawned = command.stderr(Stdio::null()).spawn();
        self.process = Some(spawned.unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}")));
        eventually(url, || async { tokio_postgres::connect(url, tokio_postgres::NoTls).await.is_ok() }).await;
    }
}

impl Drop for Neighbour {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            // Both PostgreSQL and PgBouncer stop at once on it, and take their children along.
            kill(Pid::from_raw(process.id() as i32), Signal::SIGQUIT).ok();
            process.wait().ok();
        }
    }
}
