//! Tells a sheet's rows apart: titles, headers, data and footnotes. Whatever is left out below a header is noted.

use std::sync::LazyLock;

use regex::Regex;

use super::cell::{Cell, pattern};
use super::findings::{Findings, plain_name, quoted};
use super::header::{Field, Form, Header};
use super::row::Row;
use crate::http::Reply;

/// How far down a sheet its first header is looked for.
const MOST_ROWS_ABOVE_HEADER: u32 = 100;
const TOTALS: &[&str] = &["合计", "总计", "小计", "合计:", "总计:", "小计:", "total", "total:", "subtotal"];

pub struct Table<'a> {
    pub findings: Findings,
    pub row_count: usize,
    pub found_header: bool,
    form: &'static Form,
    take_row: &'a mut dyn FnMut(&mut Row) -> Reply<()>,
    sheet: Sheet,
}

#[derive(Default)]
struct Sheet {
    title: String,
    header: Option<Header>,
    /// The last row, if it was a header or the top half of one.
    header_above: Option<Vec<Cell>>,
    /// A header that lacks a column, which is a problem unless a whole one follows.
    lacking: Option<(u32, &'static Field)>,
    carried: Vec<Cell>,
    /// The columns that are not read, until each has been noted.
    unread: Vec<usize>,
    /// Whether any row has come since the header; with no header, whether any has come at all.
    has_data: bool,
}

impl<'a> Table<'a> {
    pub fn new(form: &'static Form, file_name: &str, take_row: &'a mut dyn FnMut(&mut Row) -> Reply<()>) -> Self {
        let findings = Findings { file_name: plain_name(file_name), ..Findings::default() };
        Self { findings, row_count: 0, found_header: false, form, take_row, sheet: Sheet::default() }
    }

    pub fn begin_sheet(&mut self, name: &str) {
        self.findings.sheets.push(plain_name(name));
        self.sheet = Sheet { title: Cell::typed(name).folded(), ..Sheet::default() };
    }

    pub fn end_sheet(&mut self) {
        if let Some((row, field)) = self.sheet.lacking {
            self.findings.problem(
                (row, None),
                "SHEET_COLUMN_MISSING",
                vec![field.headings[0].into(), field.name.into()],
            );
        } else if self.sheet.header.is_none() && self.sheet.has_data {
            let name = self.findings.sheets.last().cloned().unwrap_or_default();
            self.findings.note_sheet(&name, "SHEET_SKIPPED");
        }
    }

    /// `value_count` counts a merged range once.
    pub fn take(&mut self, row: u32, cells: &mut Vec<Cell>, value_count: usize) -> Reply<()> {
        if self.findings.is_full() || self.take_as_header(row, cells) {
            return Ok(());
        }
        let Some((first_at, first)) = cells.iter().enumerate().find(|(_, cell)| !cell.is_empty()) else {
            return Ok(());
        };
        let Some(header) = &self.sheet.header else {
            if row <= MOST_ROWS_ABOVE_HEADER && value_count <= 2 {
                self.sheet.title += &Cell::typed(&quoted(first)).folded();
            }
            self.sheet.has_data = true;
            return Ok(());
        };

        let is_first_in = |field: &Field| header.column(field) == Some(first_at);
        let is_lone = value_count == 1 && !self.form.enough_alone.as_ref().is_some_and(is_first_in);
        let is_aside = first.is_one_of(TOTALS)
            || value_count <= 2 && is_footnote(first)
            || !self.sheet.has_data && is_second_line_of(header, cells);
        // A number alone is a row that lacks the rest, unless it only numbers a row that was left blank.
        let is_value = header.dates.iter().any(|(_, at)| *at == first_at) || is_lone && first.price().is_ok();
        if is_lone && is_value && !header.reads(first_at) {
            return Ok(());
        }
        let is_title = is_lone && !is_value;
        if is_aside || is_title {
            self.findings.note((row, Some(first_at)), "SHEET_ROW_SKIPPED", vec![quoted(first)]);
        }
        if is_aside {
            return Ok(());
        } else if is_title {
            self.sheet.title = Cell::typed(&quoted(first)).folded();
            // It may be the name of what follows, so nothing from above it is carried past it.
            let value_of = |field| if is_first_in(field) { first.clone() } else { Cell::Empty };
            self.sheet.carried = self.form.carried.iter().map(value_of).collect();
            return Ok(());
        }
        self.take_as_data(row, cells)
    }

    fn take_as_header(&mut self, row: u32, cells: &[Cell]) -> bool {
        let above = self.sheet.header_above.take();
        let could_be = match &self.sheet.header {
            None => row <= MOST_ROWS_ABOVE_HEADER,
            // Further down, only a row that repeats a heading can start another table.
            Some(header) => {
                above.is_some() || header.columns.iter().any(|(_, at)| cells.get(*at) == Some(&header.cells[*at]))
            }
        };
        let Some(mut header) = could_be.then(|| Header::of(self.form, cells)).flatten() else { return false };
        if let Some(above) = &above {
            // The lower line of a header leaves blank what the upper has named.
            let cell = |at| cells.get(at).filter(|cell: &&Cell| !cell.is_empty()).or(above.get(at)).cloned();
            let both: Vec<Cell> =
                (0..cells.len().max(above.len())).filter_map(|at| cell(at).or(Some(Cell::Empty))).collect();
            header = Header::of(self.form, &both).unwrap_or(header);
        }
        self.found_header = true;
        self.sheet.header_above = Some(header.cells.clone());
        header.title.clone_from(&self.sheet.title);

        match (self.form.complete)(&mut header) {
            Ok(()) => self.adopt(row, header),
            // As under the dates of a grid, where merged headings reach down beside the weekdays.
            Err(_) if above.is_some() && self.sheet.header.is_some() => {}
            Err(field) => (self.sheet.header, self.sheet.lacking) = (None, Some((row, field))),
        }
        true
    }

    fn adopt(&mut self, row: u32, header: Header) {
        let Sheet { lacking, has_data, .. } = self.sheet;
        if lacking.is_some_and(|(above, _)| has_data && row > above + 1) {
            self.end_sheet();
        }
        self.sheet = Sheet {
            title: std::mem::take(&mut self.sheet.title),
            header_above: self.sheet.header_above.take(),
            unread: (0..header.cells.len()).filter(|at| !header.reads(*at)).collect(),
            header: Some(Header { row, ..header }),
            ..Sheet::default()
        };
    }

    fn take_as_data(&mut self, row: u32, cells: &mut Vec<Cell>) -> Reply<()> {
        let Sheet { header: Some(header), carried, unread, has_data, .. } = &mut self.sheet else { return Ok(()) };
        // Only now, because the lower line of a header may have mended the upper.
        for (at, fault) in header.faults.iter().filter(|_| !*has_data) {
            let heading = quoted(&header.cells[*at]);
            self.findings.problem((header.row, Some(*at)), fault, vec![heading.clone(), heading]);
        }
        *has_data = true;
        self.row_count += 1;
        if !header.faults.is_empty() {
            return Ok(());
        }

        cells.resize(cells.len().max(header.cells.len()), Cell::Empty);
        for at in unread.extract_if(.., |at| !cells[*at].is_empty()) {
            self.findings.note((header.row, Some(at)), "SHEET_COLUMN_IGNORED", vec![quoted(&header.cells[at])]);
        }
        carry(self.form, header, carried, cells);
        let mut row = Row::new(row, header, cells, &mut self.findings);
        row.check_width();
        (self.take_row)(&mut row)
    }
}

fn carry(form: &Form, header: &Header, carried: &mut Vec<Cell>, cells: &mut [Cell]) {
    carried.resize(form.carried.len(), Cell::Empty);
    for (index, at) in form.carried.iter().enumerate().filter_map(|(index, field)| Some((index, header.column(field)?)))
    {
        if cells[at].is_empty() {
            cells[at].clone_from(&carried[index]);
        } else if cells[at] != carried[index] {
            if index == 0 {
                carried.fill(Cell::Empty);
            }
            carried[index].clone_from(&cells[at]);
        }
    }
}

fn is_footnote(cell: &Cell) -> bool {
    static FOOTNOTE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(※|\*|(备注|注|注意|注意事项|说明|制表|制表人|联系人|notes?|remarks?) ?(:|$))"));
    FOOTNOTE.is_match(&cell.folded())
}

/// Units below the headings, or weekdays below the dates.
fn is_second_line_of(header: &Header, cells: &[Cell]) -> bool {
    static UNIT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\(?([元间晚夜天/]+|rmb|cny|(周|星期)?[一二三四五六日天]|星期|mon|tue|wed|thu|fri|sat|sun)\)?$")
    });
    let is_part = |(at, cell): (usize, &Cell)| {
        cell.is_empty() || header.cells.get(at) == Some(cell) || UNIT.is_match(&cell.folded())
    };
    cells.iter().enumerate().all(is_part)
}
