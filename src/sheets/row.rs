//! One row of data, as an import reads it. A cell that cannot be read becomes a problem, and reads as absent.

use serde_json::{Map, Value, json};

use super::cell::{Cell, Parsed};
use super::findings::{Findings, column_name, quoted};
use super::header::{Field, Header};
use super::write::Kind;

pub struct Row<'a> {
    pub number: u32,
    pub header: &'a Header,
    cells: &'a [Cell],
    findings: &'a mut Findings,
    sound: bool,
}

impl<'a> Row<'a> {
    /// There is a cell below each of the header's.
    pub(super) fn new(number: u32, header: &'a Header, cells: &'a [Cell], findings: &'a mut Findings) -> Self {
        Self { number, header, cells, findings, sound: true }
    }

    pub fn is_sound(&self) -> bool {
        self.sound
    }

    /// From 0.
    pub fn sheet_no(&self) -> usize {
        self.findings.sheets.len() - 1
    }

    pub fn has(&self, field: &Field) -> bool {
        self.header.column(field).is_some_and(|at| !self.cells[at].is_empty())
    }

    pub fn get<T>(&mut self, field: &Field, parse: impl Fn(&Cell) -> Parsed<T>) -> Option<T> {
        self.get_at(self.header.column(field)?, parse)
    }

    pub fn get_at<T>(&mut self, at: usize, parse: impl Fn(&Cell) -> Parsed<T>) -> Option<T> {
        let parsed = match &self.cells[at] {
            Cell::Empty => return None,
            Cell::Broken(_) => Err("CELL_BROKEN"),
            cell => parse(cell),
        };
        parsed.map_err(|error| self.refuse_at(at, error, String::new())).ok()
    }

    /// Refuses the row if any of the fields is blank.
    pub fn require(&mut self, fields: &[Field]) {
        for field in fields {
            if !self.has(field) {
                self.refuse(field, "CELL_REQUIRED", String::new());
            }
        }
    }

    pub fn text(&mut self, field: &Field, most_characters: usize) -> Option<String> {
        let text = self.get(field, Cell::text);
        self.at_most(field, text, most_characters)
    }

    pub fn at_most(&mut self, field: &Field, text: Option<String>, most_characters: usize) -> Option<String> {
        if text.as_ref()?.chars().count() > most_characters {
            self.refuse(field, "CELL_TOO_LONG", most_characters.to_string());
            return None;
        }
        text
    }

    pub fn choice(&mut self, field: &Field) -> Option<&'static str> {
        let Kind::Choice(choices) = field.kind else { return None };
        let chosen = self.get(field, |cell| Ok(cell.choice(choices)))?;
        let labels = || choices.iter().map(|(_, label)| *label).collect::<Vec<_>>().join(", ");
        chosen.map_err(|error| self.refuse(field, error, labels())).ok()
    }

    /// The catalogue entry is given the heading, the cell and `detail`.
    pub fn refuse(&mut self, field: &Field, error: &'static str, detail: String) {
        match self.header.column(field) {
            Some(at) => self.refuse_at(at, error, detail),
            None => {
                self.sound = false;
                self.findings.problem(
                    (self.number, None),
                    error,
                    vec![field.headings[0].into(), String::new(), detail],
                );
            }
        }
    }

    pub fn note(&mut self, field: &Field, note: &'static str) {
        self.findings.note((self.number, self.header.column(field)), note, Vec::new());
    }

    /// Where the row's fields are, so that SQL can name a cell.
    pub fn location(&self) -> Value {
        let columns = self.header.columns.iter().map(|(name, at)| ((*name).to_owned(), column_name(*at).into()));
        json!({"sheet": self.findings.sheets.last(), "row": self.number, "columns": columns.collect::<Map<_, _>>()})
    }

    /// A value beyond the last heading means that the row has slipped, as it does on an unquoted `1,280`.
    pub(super) fn check_width(&mut self) {
        let beyond = self.header.cells.len();
        if let Some(at) = (beyond..self.cells.len()).find(|at| !self.cells[*at].is_empty()) {
            self.refuse_at(at, "CELL_HAS_NO_HEADING", String::new());
        }
    }

    fn refuse_at(&mut self, at: usize, error: &'static str, detail: String) {
        self.sound = false;
        let heading = self.header.cells.get(at).map(quoted).unwrap_or_default();
        self.findings.problem((self.number, Some(at)), error, vec![heading, quoted(&self.cells[at]), detail]);
    }
}
