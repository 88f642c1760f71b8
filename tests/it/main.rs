//! The integration tests: the real binary on a real PostgreSQL.

mod console;
mod core;
mod drills;
mod edge;
mod fleet;
mod guests;
mod house;
mod job;
mod outbox;
mod sale;
mod sheets;
mod spelling;
mod support;
mod vendors;
