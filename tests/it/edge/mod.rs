//! Facing the open internet: who gets in, and how much one client can take.

mod codes;
mod connections;
mod guessing;
mod memory;
mod tokens;

use crate::support::{App, Caller};

/// A caller behind the proxy on this machine. The addresses are those set aside for documentation.
fn from(app: &App, address: &str) -> Caller {
    app.anonymous().with_header("x-forwarded-for", address)
}
