//! Opening an xls file. The decoder loads it whole, and copies a shared text for each cell that names it, so a small
//! file can ask for any amount of memory. It is therefore tried first in a process of its own, under a cap.

use std::io::{Cursor, Read, Write};
use std::process::{Command, Stdio};

use calamine::{Reader, Xls, XlsError, XlsOptions, Xlsx, XlsxError};
use nix::sys::resource::{Resource, setrlimit};

use super::file::unreadable;
use super::rows::too_large;
use crate::db::Error;
use crate::http::Reply;

/// The hidden subcommand that runs [`try_out`].
pub const TRIAL_COMMAND: &str = "try-xls";
const MOST_BYTES: usize = 8 << 20;
const MOST_CELLS: usize = 1_000_000;
const MOST_MEMORY_BYTES: u64 = 160 << 20;
const MOST_CPU_SECONDS: u64 = 20;

type Book<'a> = Xls<Cursor<&'a [u8]>>;

pub(super) fn open(bytes: &[u8]) -> Reply<Book<'_>> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::named("FILE_TOO_LARGE", [&(MOST_BYTES >> 20)]));
    } else if !survives_a_trial(bytes).map_err(Error::internal)? {
        return Err(Error::named("SHEET_UNPACKS_TOO_LARGE", []));
    }
    decode(bytes)
}

fn survives_a_trial(bytes: &[u8]) -> std::io::Result<bool> {
    // The path of a running program names nothing once an upgrade has replaced its file.
    let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut trial = Command::new(program);
    let mut trial = trial.arg(TRIAL_COMMAND).stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let sent = trial.stdin.take().map(|mut input| input.write_all(bytes));
    let survived = trial.wait()?.success();
    sent.transpose().map(|_| survived)
}

/// Decodes standard input, and is ended by the system if that passes a cap. Any other fault is the parent's to find.
pub fn try_out() -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    setrlimit(Resource::RLIMIT_CPU, MOST_CPU_SECONDS, MOST_CPU_SECONDS)?;
    // Only Linux counts mapped memory against this limit.
    if cfg!(target_os = "linux") {
        setrlimit(Resource::RLIMIT_DATA, MOST_MEMORY_BYTES, MOST_MEMORY_BYTES)?;
    }
    drop(decode(&bytes));
    Ok(())
}

fn decode(bytes: &[u8]) -> Reply<Book<'_>> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_CELLS;
    // The decoder panics on some damaged records.
    let opened = std::panic::catch_unwind(|| Xls::new_with_options(Cursor::new(bytes), options)).map_err(unreadable)?;
    opened.map_err(|cause| match cause {
        XlsError::CellLimitExceeded { .. } => too_large(),
        XlsError::Password => Error::named("SHEET_HAS_PASSWORD", []),
        // An xlsx file with a password is wrapped as if it were xls.
        _ if matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password)) => {
            Error::named("SHEET_HAS_PASSWORD", [])
        }
        other => unreadable(other),
    })
}
