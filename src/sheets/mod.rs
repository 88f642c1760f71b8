//! Reading and writing spreadsheets.
