//! A running `holdfast` process. The benchmark uses this file too.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::NamedTempFile;

/// The binary, with nothing inherited that could point it at another database.
pub fn holdfast() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdfast"));
    for (name, _) in std::env::vars() {
        if name == "DATABASE_URL"
            || name.starts_with("PG")
            || name.starts_with("HOLDFAST_") && name != "HOLDFAST_PG_BIN"
        {
            command.env_remove(name);
        }
    }
    command.stdin(Stdio::null());
    command
}

pub struct Instance {
    /// Such as `http://127.0.0.1:40123`.
    pub base: String,
    /// What it printed before it listened.
    pub banner: String,
    process: Child,
    log: NamedTempFile,
}

impl Instance {
    /// `config` is the text of its configuration file.
    pub fn serve(database_url: &str, config: &str) -> Self {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, config).unwrap();
        Self::start(holdfast().arg("serve").arg("--config").arg(file.path()).env("DATABASE_URL", database_url))
    }

    pub fn start(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.args(["--listen", "127.0.0.1:0"]).stdout(Stdio::piped()).stderr(log.reopen().unwrap());
        let mut instance = Self { base: String::new(), banner: String::new(), process: command.spawn().unwrap(), log };
        for line in BufReader::new(instance.process.stdout.as_mut().unwrap()).lines().map(Result::unwrap) {
            if let Some(base) = line.strip_prefix("Listening on ") {
                instance.base = base.into();
                return instance;
            }
            instance.banner += &(line + "\n");
        }
        panic!("holdfast did not start:\n{}", instance.log());
    }

    pub fn address(&self) -> &str {
        self.base.trim_start_matches("http://")
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.pid() as i32), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    /// As in a crash.
    pub fn kill(&mut self) {
        self.process.kill().ok();
        self.wait();
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            self.log().lines().filter(|line| !line.contains(" INFO ")).take(20).for_each(|line| eprintln!("{line}"));
        }
    }
}
