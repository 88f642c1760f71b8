//! What every domain stands on: the wire, accounts, the SQL surface, the command line and the generated docs.

mod accounts;
mod catalogue;
mod command_line;
mod constraints;
mod contract;
mod first_run;
mod floors;
mod generated_docs;
mod hotel_versions;
mod idempotency;
mod lock_order;
mod migrating;
mod released_api;
mod releases;
mod roles;
mod spelling;
mod sql_surface;
mod stale_writes;
mod tls;
mod versions;
mod walkthroughs;
mod wire;
