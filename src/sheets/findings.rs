//! What reading a file found: problems, which stop the import, and notes, which say what was left out.
//! SQL adds its own, and words them all from the catalogue.

use serde::Serialize;

use super::cell::Cell;

/// Of problems, and of notes. Reading stops at this many problems.
const MOST_REMARKS: usize = 1000;
const MOST_QUOTED_CHARACTERS: usize = 40;

#[derive(Default, Serialize)]
pub struct Findings {
    pub file_name: String,
    pub sheets: Vec<String>,
    pub problems: Vec<Remark>,
    pub notes: Vec<Remark>,
}

/// A `core.remark`.
#[derive(Serialize)]
pub struct Remark {
    sheet: String,
    row_no: Option<u32>,
    column_name: Option<String>,
    error: &'static str,
    args: Vec<String>,
}

/// A row from 1, and perhaps a column from 0, of the sheet that is being read.
pub type Position = (u32, Option<usize>);

pub fn column_name(at: usize) -> String {
    rust_xlsxwriter::utility::column_number_to_name(at as u16)
}

pub fn quoted(cell: &Cell) -> String {
    cell.to_string().chars().take(MOST_QUOTED_CHARACTERS).collect()
}

pub fn plain_name(name: &str) -> String {
    name.chars().filter(|c| !c.is_control()).take(200).collect()
}

impl Findings {
    pub fn is_full(&self) -> bool {
        self.problems.len() >= MOST_REMARKS
    }

    pub fn problem(&mut self, position: Position, error: &'static str, args: Vec<String>) {
        if !self.is_full() {
            self.problems.push(self.remark(position, error, args));
        }
    }

    pub fn note(&mut self, position: Position, error: &'static str, args: Vec<String>) {
        if self.notes.len() < MOST_REMARKS {
            self.notes.push(self.remark(position, error, args));
        }
    }

    pub fn note_sheet(&mut self, sheet: &str, error: &'static str) {
        self.notes.push(Remark { sheet: plain_name(sheet), row_no: None, column_name: None, error, args: Vec::new() });
    }

    fn remark(&self, (row, column): Position, error: &'static str, args: Vec<String>) -> Remark {
        let sheet = self.sheets.last().cloned().unwrap_or_default();
        Remark { sheet, row_no: Some(row), column_name: column.map(column_name), error, args }
    }
}
