//! Spreadsheets: reading them as people save them, and writing workbooks.
//!
//! A file's cells (`file`) become rows (`rows`), which are told apart (`table`) and handed to an `Import`.

mod cell;
mod dates;
mod file;
mod findings;
mod header;
pub mod import;
mod row;
mod rows;
mod table;
pub mod write;
pub mod xls;

pub use cell::{Cell, Parsed, YES_NO};
pub use file::MOST_FILE_BYTES;
pub use findings::column_name;
pub use header::{Field, Form, Header};
pub use import::Import;
pub use row::Row;
