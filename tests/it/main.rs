//! The integration tests: the real binary on a real PostgreSQL.

mod core;
mod fleet;
mod house;
mod job;
mod outbox;
mod sheets;
mod support;
