//! Starts a server again whenever it has stopped, for as long as that takes: as after a crash, or a full disk.

use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Of a server that keeps failing, one start in so many is logged.
const STARTS_A_LOG_LINE: u32 = 60;

/// Stops the server when it is dropped.
pub struct Keeper(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Keeper {
    /// `command` has started `watchdog`, and writes to the file `log`.
    pub fn start(mut watchdog: Child, mut command: Command, log: String) -> Self {
        let (keep_going, told) = mpsc::channel();
        let keeping = thread::spawn(move || {
            let mut starts_in_a_row = 0;
            while told.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if matches!(watchdog.try_wait(), Ok(None)) {
                    starts_in_a_row = 0;
                    continue;
                }
                if starts_in_a_row % STARTS_A_LOG_LINE == 0 {
                    tracing::error!("PostgreSQL has stopped, and is being started again; {log} says why");
                }
                starts_in_a_row += 1;
                match command.spawn() {
                    Ok(successor) => watchdog = successor,
                    Err(cause) => tracing::error!("cannot start PostgreSQL: {cause}"),
                }
            }
            // Waiting closes the pipe first.
            watchdog.wait().ok();
        });
        Self(Some((keep_going, keeping)))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        if let Some((keep_going, keeping)) = self.0.take() {
            drop(keep_going);
            keeping.join().ok();
        }
    }
}
