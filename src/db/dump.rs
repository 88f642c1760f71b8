//! Backups, by PostgreSQL's own `pg_dump` and `pg_restore`. Both of these block.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, ensure};

use super::Target;

/// How the name of a backup ends until it is whole.
pub const UNFINISHED: &str = ".unfinished";
/// Everything else is in the environment, where other users of the machine cannot read a password.
const FROM_THE_ENVIRONMENT: &str = "--dbname=postgresql://";

pub struct Dumper {
    pub target: Target,
    /// The folder of PostgreSQL's client programs.
    pub programs: PathBuf,
}

impl Dumper {
    /// Returns the file's size. Only its owner can read it, and it replaces none.
    pub fn dump(&self, file: &Path) -> anyhow::Result<u64> {
        ensure!(!file.exists(), "{} exists already: choose another name", file.display());
        let folder = file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let unfinished = tempfile::Builder::new().prefix(".holdfast-").suffix(UNFINISHED).tempfile_in(folder);
        let unfinished = unfinished.with_context(|| format!("cannot write in {}", folder.display()))?;

        let mut pg_dump = self.command("pg_dump");
        pg_dump.args(["--format=custom", "--lock-wait-timeout=60s", "--no-password", FROM_THE_ENVIRONMENT]);
        insist_on_success("pg_dump", pg_dump.stdout(unfinished.as_file().try_clone()?).output())?;
        unfinished.as_file().sync_all()?;

        let whole = unfinished.persist_noclobber(file).map_err(|failure| failure.error);
        let whole = whole.with_context(|| format!("cannot create {}", file.display()))?;
        File::open(folder)?.sync_all()?;
        Ok(whole.metadata()?.len())
    }

    /// Reads a backup to its end, and fails if it is cut short or is none.
    pub fn verify(&self, file: &Path) -> anyhow::Result<()> {
        let read = insist_on_success("pg_restore", self.unpack(file)?.stdout(Stdio::null()).output());
        read.with_context(|| format!("{} is not a whole backup", file.display()))
    }

    /// Runs `before`, the backup and `after` as one transaction, which pg_restore alone cannot do.
    pub fn load(&self, file: &Path, before: &str, after: &str) -> anyhow::Result<()> {
        let mut complaints = tempfile::tempfile()?;
        let (script, mut writer) = std::io::pipe()?;
        let mut psql = self.command("psql");
        psql.args(["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--no-password", FROM_THE_ENVIRONMENT]);
        psql.stdin(script).stdout(Stdio::null()).stderr(complaints.try_clone()?);
        let mut session = psql.spawn().context("cannot run psql")?;
        // It holds the pipe's reading end, which would keep pg_restore writing after psql has failed.
        drop(psql);

        let mut feed = || {
            writeln!(writer, "begin; set local client_min_messages = error; {before};")?;
            insist_on_success("pg_restore", self.unpack(file)?.stdout(writer.try_clone()?).output())?;
            anyhow::Ok(writeln!(writer, "{after}; commit;")?)
        };
        let fed = feed();
        drop(writer);
        let succeeded = session.wait()?.success();
        let mut said = Vec::new();
        complaints.rewind().and_then(|()| complaints.read_to_end(&mut said))?;
        ensure!(succeeded, "{}", String::from_utf8_lossy(&said).trim());
        fed
    }

    /// Owners and grants are left out: another server need not have the same roles.
    fn unpack(&self, file: &Path) -> anyhow::Result<Command> {
        let backup = File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
        let mut pg_restore = self.command("pg_restore");
        pg_restore.args(["--no-owner", "--no-privileges", "--no-tablespaces", "--file=-"]).stdin(backup);
        Ok(pg_restore)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"PG")) {
            command.env_remove(name);
        }
        command.envs(self.target.environment()).stdin(Stdio::null());
        command
    }
}

fn insist_on_success(program: &str, output: std::io::Result<Output>) -> anyhow::Result<()> {
    let output = output.with_context(|| format!("cannot run {program}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({}): {}", output.status, said.trim());
    Ok(())
}
