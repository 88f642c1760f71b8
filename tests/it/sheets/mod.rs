//! Imports, exports and receipts. Every name, number and price here is invented.

mod files;
mod fuzz;
mod limits;
mod rate_forms;
mod rates;
