//! Holdfast under faults, and on more than one machine's worth of PostgreSQL.

mod backup;
mod database_roles;
mod failover;
mod faults;
mod neighbour;
mod pgbouncer;
mod traffic;
mod upgrade;
