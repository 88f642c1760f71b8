//! Freezing a PostgreSQL that a test has started: its sockets stay open, and nothing answers.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// Thaws it on drop.
pub struct Frozen(Vec<Pid>);

pub fn postmaster(folder: &str) -> Pid {
    let pid_file = std::fs::read_to_string(format!("{folder}/postmaster.pid")).unwrap();
    Pid::from_raw(pid_file.lines().next().unwrap().parse().unwrap())
}

/// `folder` holds the server's files. The postmaster stops first, so that it starts no more children.
pub fn freeze(folder: &str) -> Frozen {
    let postmaster = postmaster(folder);
    kill(postmaster, Signal::SIGSTOP).unwrap();
    let mut frozen = Frozen(vec![postmaster]);
    let listed = std::process::Command::new("pgrep").args(["-P", &postmaster.to_string()]).output().unwrap();
    for child in String::from_utf8(listed.stdout).unwrap().lines().map(|pid| Pid::from_raw(pid.parse().unwrap())) {
        frozen.0.extend(kill(child, Signal::SIGSTOP).ok().map(|()| child));
    }
    frozen
}

impl Drop for Frozen {
    fn drop(&mut self) {
        for process in self.0.iter().rev() {
            kill(*process, Signal::SIGCONT).ok();
        }
    }
}
