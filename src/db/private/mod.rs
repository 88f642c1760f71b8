//! A real PostgreSQL of our own, on a Unix socket in a private folder, that never outlives this process.

pub mod binaries;
pub mod folders;
mod keeper;

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use nix::unistd::{User, geteuid};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const LOG: &str = "server.log";
const DEFAULT_PORT: u16 = 5432;
const LONGEST_SOCKET_PATH_BYTES: usize = 103;
/// Long enough for crash recovery.
const START_TIME_LIMIT: Duration = Duration::from_secs(300);
/// A group's plan takes a lock for each of its orders, and the usual 64 are too few for many at once.
const LOCK_TABLE: &str = "max_locks_per_transaction=512";
const UNSAFE_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Runs the server, stops it when our end of the pipe closes, however we end, and then removes the folder `$0`.
const WATCHDOG: &str = r#"
exec 3<&0
"$@" 3<&- & server=$!
(read -r _ <&3; kill -INT "$server") & reader=$!
wait "$server"
kill "$reader" 2>/dev/null
[ -z "$0" ] || rm -rf "$0"
"#;

pub struct PrivatePostgres {
    cluster: PathBuf,
    programs: PathBuf,
    /// It names the socket too.
    port: u16,
    /// A server has one of these two, unless it is another process's.
    watchdog: Option<Child>,
    keeper: Option<keeper::Keeper>,
    _ownership: Option<File>,
}

impl PrivatePostgres {
    /// A throw-away server. `settings` are PostgreSQL's, as `name=value`.
    pub fn temporary(settings: &[&str]) -> anyhow::Result<Self> {
        // Not TMPDIR: it can be too deep for a socket, or closed to PostgreSQL's account.
        let folder = tempfile::Builder::new().prefix("holdfast-").tempdir_in("/tmp")?;
        fs::set_permissions(folder.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let mut server = Self::at(folder.path().to_owned())?;
        if let Some(port) = settings.iter().find_map(|setting| setting.strip_prefix("port=")) {
            server.port = port.parse()?;
        }
        server.initialise(folder.path(), &["--no-sync"])?;
        server.start(settings, &folder.keep())?;
        Ok(server)
    }

    /// The server of a data folder: started here and kept running, or joined if another process runs it.
    pub fn durable(data_folder: &Path) -> anyhow::Result<Self> {
        fs::create_dir_all(data_folder).with_context(|| format!("cannot create {}", data_folder.display()))?;
        let data_folder = data_folder.canonicalize()?;
        let mut server = Self::at(data_folder.join("postgres"))?;
        let ownership = File::create(data_folder.join("holdfast.lock"))?;
        if ownership.try_lock().is_err() {
            server.wait_until(|server| Ok(server.is_ready()))?;
            return Ok(server);
        }
        server._ownership = Some(ownership);

        if !server.cluster.exists() {
            // Made aside, so that an interrupted first start leaves no half of a cluster.
            let unfinished = data_folder.join("postgres.new");
            fs::remove_dir_all(&unfinished).ok();
            DirBuilder::new().mode(0o700).create(&unfinished)?;
            server.initialise(&unfinished, &["--data-checksums"])?;
            fs::rename(&unfinished, &server.cluster)?;
        }
        // The server of an owner that was killed may still be stopping.
        server.wait_until(|server| Ok(!server.is_listening()))?;
        let command = server.start(&[LOCK_TABLE], Path::new(""))?;
        let log = server.cluster.join(LOG).display().to_string();
        server.keeper = server.watchdog.take().map(|watchdog| keeper::Keeper::start(watchdog, command, log));
        Ok(server)
    }

    pub fn url(&self, database: &str) -> String {
        let folder = self.cluster.to_string_lossy();
        let folder = utf8_percent_encode(&folder, UNSAFE_IN_URL);
        format!("postgresql://holdfast@/{database}?port={}&host={folder}", self.port)
    }

    /// The path of one of PostgreSQL's programs, such as `psql`.
    pub fn program(&self, name: &str) -> PathBuf {
        self.programs.join(name)
    }

    pub(crate) fn is_ours(&self) -> bool {
        self.watchdog.is_some() || self.keeper.is_some()
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.cluster
    }

    fn at(cluster: PathBuf) -> anyhow::Result<Self> {
        ensure!(
            socket(&cluster, DEFAULT_PORT).as_os_str().len() <= LONGEST_SOCKET_PATH_BYTES,
            "{} is too long a path for PostgreSQL's socket: choose a shorter --data-dir",
            cluster.display()
        );
        let major = fs::read_to_string(cluster.join("PG_VERSION")).ok().and_then(|text| text.trim().parse().ok());
        Ok(Self {
            programs: binaries::find(major)?,
            cluster,
            port: DEFAULT_PORT,
            watchdog: None,
            keeper: None,
            _ownership: None,
        })
    }

    fn initialise(&self, folder: &Path, options: &[&str]) -> anyhow::Result<()> {
        let mut advice = String::new();
        if let Some(account) = server_account()? {
            std::os::unix::fs::chown(folder, Some(account.uid.as_raw()), Some(account.gid.as_raw()))?;
            advice = format!("PostgreSQL runs as `{}`, which must be able to enter every folder above.", account.name);
        }
        let mut initdb = command(self.program("initdb"))?;
        initdb.args(["--username=holdfast", "--auth=trust", "--encoding=UTF8", "--locale=C"]).args(options).arg(folder);
        let output = initdb.output().with_context(|| format!("cannot run initdb. {advice}"))?;
        ensure!(output.status.success(), "{}{advice}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    /// Returns the command, which can start it again.
    fn start(&mut self, settings: &[&str], remove_afterwards: &Path) -> anyhow::Result<Command> {
        let log_path = self.cluster.join(LOG);
        let mut log = File::options().create(true).append(true).read(true).open(&log_path)?;
        let log_start = log.metadata()?.len();
        let mut watchdog = command("/bin/sh")?;
        watchdog
            .args(["-c", WATCHDOG])
            .arg(remove_afterwards)
            .arg(self.program("postgres"))
            .arg("-D")
            .arg(&self.cluster);
        // Every refusal is an ERROR to PostgreSQL, so its log keeps only what ranks above that.
        let sockets = format!("unix_socket_directories=\"{}\"", self.cluster.display());
        let port = format!("port={}", self.port);
        for setting in [&*sockets, "listen_addresses=", &port, "log_min_messages=log"].iter().chain(settings) {
            watchdog.args(["-c", setting]);
        }
        // Its own process group: Ctrl-C must not stop it before our requests have drained.
        watchdog.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?);
        self.watchdog = Some(watchdog.spawn()?);

        self.wait_until(|server| {
            if server.watchdog.as_mut().map(Child::try_wait).transpose()?.flatten().is_some() {
                std::io::Seek::seek(&mut log, std::io::SeekFrom::Start(log_start))?;
                bail!("PostgreSQL did not start:\n{}", std::io::read_to_string(&log)?);
            }
            Ok(server.is_ready())
        })?;
        Ok(watchdog)
    }

    fn is_listening(&self) -> bool {
        UnixStream::connect(socket(&self.cluster, self.port)).is_ok()
    }

    /// The eighth line of the pid file is the server's status.
    fn is_ready(&self) -> bool {
        let says_ready = |text: String| text.lines().nth(7).is_some_and(|status| status.trim() == "ready");
        self.is_listening() && fs::read_to_string(self.cluster.join("postmaster.pid")).is_ok_and(says_ready)
    }

    fn wait_until(&mut self, mut done: impl FnMut(&mut Self) -> anyhow::Result<bool>) -> anyhow::Result<()> {
        let deadline = Instant::now() + START_TIME_LIMIT;
        while !done(self)? {
            ensure!(Instant::now() < deadline, "gave up waiting for PostgreSQL in {}", self.cluster.display());
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }
}

impl Drop for PrivatePostgres {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        if let Some(watchdog) = &mut self.watchdog {
            watchdog.wait().ok();
        }
    }
}

fn socket(cluster: &Path, port: u16) -> PathBuf {
    cluster.join(format!(".s.PGSQL.{port}"))
}

/// PostgreSQL refuses to run as root.
fn server_account() -> anyhow::Result<Option<User>> {
    if !geteuid().is_root() {
        return Ok(None);
    }
    let account = User::from_name("postgres")?.or(User::from_name("nobody")?);
    account.map(Some).context("as root, Holdfast needs an account named postgres or nobody to run PostgreSQL")
}

fn command(program: impl AsRef<std::ffi::OsStr>) -> anyhow::Result<Command> {
    let mut command = Command::new(program);
    command.current_dir("/").env("LC_ALL", "C");
    if let Some(account) = server_account()? {
        command.uid(account.uid.as_raw()).gid(account.gid.as_raw());
    }
    Ok(command)
}
