//! What an import's columns are called, and finding them in a row.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use super::cell::{Cell, pattern};
use super::write::{Column, Kind};

pub struct Field {
    /// Its key in SQL, and a heading too.
    pub name: &'static str,
    /// The first is the template's. Case, spaces and units in brackets do not count.
    pub headings: &'static [&'static str],
    pub kind: Kind,
    /// For the template's page of instructions.
    pub help: &'static str,
}

pub struct Form {
    pub fields: &'static [Field],
    /// Given once for several rows. A new value of the first ends the carrying of the others.
    pub carried: &'static [Field],
    /// A field that is a row of data even with nothing beside it.
    pub enough_alone: Option<Field>,
    /// Settles what kind of table a header starts, or names a column that it lacks.
    pub complete: fn(&mut Header) -> Result<(), &'static Field>,
}

#[derive(Default)]
pub struct Header {
    pub row: u32,
    pub cells: Vec<Cell>,
    /// The sheet's name and the text above the header, folded.
    pub title: String,
    pub columns: Vec<(&'static str, usize)>,
    /// For a table with dates across.
    pub dates: Vec<(Date, usize)>,
    /// A column, and the catalogue's name for what is wrong with its heading.
    pub faults: Vec<(usize, &'static str)>,
}

impl Field {
    pub const fn column(&self) -> Column<'static> {
        (self.headings[0], self.name, self.kind)
    }

    fn is_called(&self, heading: &str) -> bool {
        self.name.eq_ignore_ascii_case(heading) || self.headings.contains(&heading)
    }
}

impl Header {
    /// `None` unless the cells name at least two of the form's fields.
    pub fn of(form: &Form, cells: &[Cell]) -> Option<Self> {
        static TRIMMINGS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[(\[【].*|/元$|[ _*:.-]"));
        // A price for some days only, or in another unit, is not the price that the column's name says.
        static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"[(\[【].*(周|平日|旺|淡|节|假|week|season|美|港|欧|usd|eur|hkd|\$|万|千|/人|每人|不含当|离店|退房)",
            )
        });
        let mut header = Self::default();
        for (at, cell) in cells.iter().enumerate().filter(|(_, cell)| matches!(cell, Cell::Text(_))) {
            let text = cell.folded();
            let heading = TRIMMINGS.replace_all(&text, "");
            let Some(field) = form.fields.iter().find(|field| field.is_called(&heading)) else { continue };
            if QUALIFIED.is_match(&text) && !matches!(field.kind, Kind::Text) {
                header.faults.push((at, "SHEET_HEADING_QUALIFIED"));
            }
            if header.has(field) {
                header.faults.push((at, "SHEET_HEADING_REPEATED"));
            } else {
                header.columns.push((field.name, at));
            }
        }
        (header.columns.len() >= 2).then(|| Self { cells: cells.to_vec(), ..header })
    }

    pub fn column(&self, field: &Field) -> Option<usize> {
        self.columns.iter().find(|(name, _)| *name == field.name).map(|(_, at)| *at)
    }

    pub fn has(&self, field: &Field) -> bool {
        self.column(field).is_some()
    }

    pub fn need(&self, fields: &'static [Field]) -> Result<(), &'static Field> {
        fields.iter().find(|field| !self.has(field)).map_or(Ok(()), Err)
    }

    /// Takes every heading that holds a digit for a date.
    pub fn find_dates(&mut self) {
        let has_digit = |cell: &Cell| cell.folded().contains(|c: char| c.is_ascii_digit());
        for at in (0..self.cells.len()).filter(|at| has_digit(&self.cells[*at])) {
            match self.cells[at].date() {
                _ if self.reads(at) => {}
                Ok(date) if self.dates.iter().all(|(other, _)| *other != date) => self.dates.push((date, at)),
                Ok(_) => self.faults.push((at, "SHEET_HEADING_REPEATED")),
                Err(fault) => self.faults.push((at, fault)),
            }
        }
    }

    pub fn reads(&self, at: usize) -> bool {
        self.columns.iter().map(|(_, at)| at).chain(self.dates.iter().map(|(_, at)| at)).any(|read| *read == at)
    }
}
