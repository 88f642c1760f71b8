//! The integration tests: the real binary on a real PostgreSQL.

mod support;
