//! Spreadsheets: reading them as people save them, and writing workbooks.

#[allow(dead_code)]
pub mod write;
