//! Gathers a sheet's cells into rows, gives each cell of a merged range its value, and keeps to the limits.

use calamine::Dimensions;

use super::cell::Cell;
use super::table::Table;
use crate::db::Error;
use crate::http::Reply;

const MOST_CELLS: usize = 6_000_000;
const MOST_COLUMNS: u32 = 1_200;
/// A workbook stores a text once, however many cells show it.
const MOST_TEXT_BYTES: usize = 64 << 20;

pub struct Rows<'a> {
    pub table: Table<'a>,
    /// Told how far the current sheet has been read, and of how much.
    pub progress: &'a dyn Fn(u64, u64),
    row: u32,
    cells: Vec<Cell>,
    /// Last first.
    merges_ahead: Vec<Dimensions>,
    merges_here: Vec<(Dimensions, Cell)>,
    cell_count: usize,
    text_bytes: usize,
}

pub fn too_large() -> Error {
    Error::named("SHEET_TOO_LARGE", [])
}

impl<'a> Rows<'a> {
    pub fn new(table: Table<'a>, progress: &'a dyn Fn(u64, u64)) -> Self {
        let (cells, merges_ahead, merges_here) = Default::default();
        Self { table, progress, row: 0, cells, merges_ahead, merges_here, cell_count: 0, text_bytes: 0 }
    }

    pub fn pass_over_hidden(&mut self, sheet: &str) {
        self.table.findings.note_sheet(sheet, "SHEET_HIDDEN");
    }

    pub fn begin_sheet(&mut self, name: &str, mut merges: Vec<Dimensions>) {
        merges.sort_by_key(|merge| std::cmp::Reverse(merge.start));
        (self.merges_ahead, self.merges_here) = (merges, Vec::new());
        self.table.begin_sheet(name);
    }

    /// Cells come row by row.
    pub fn push(&mut self, (row, column): (u32, u32), cell: Cell) -> Reply<()> {
        if cell.is_empty() {
            return Ok(());
        } else if row != self.row {
            self.end_row()?;
            self.row = row;
        }
        self.put(column, cell)
    }

    pub fn end_sheet(&mut self) -> Reply<()> {
        self.end_row()?;
        self.table.end_sheet();
        Ok(())
    }

    fn put(&mut self, column: u32, cell: Cell) -> Reply<()> {
        let at = column as usize;
        self.cell_count += at.saturating_sub(self.cells.len()) + 1;
        if let Cell::Text(text) | Cell::Broken(text) = &cell {
            self.text_bytes += text.len();
        }
        if column >= MOST_COLUMNS || self.cell_count > MOST_CELLS || self.text_bytes > MOST_TEXT_BYTES {
            return Err(too_large());
        } else if at >= self.cells.len() {
            self.cells.resize(at + 1, Cell::Empty);
        }
        self.cells[at] = cell;
        Ok(())
    }

    fn end_row(&mut self) -> Reply<()> {
        if self.cells.is_empty() {
            return Ok(());
        }
        let row = self.row;
        let mut merges = std::mem::take(&mut self.merges_here);
        merges.retain(|(merge, _)| merge.end.0 >= row);
        // A title that is merged across the table is still one value.
        let mut value_count = merges.len() + self.cells.iter().filter(|cell| !cell.is_empty()).count();
        while let Some(merge) = self.merges_ahead.pop_if(|merge| merge.start.0 <= row) {
            let first = self.cells.get(merge.start.1 as usize).filter(|cell| merge.start.0 == row && !cell.is_empty());
            merges.extend(first.map(|cell| (merge, cell.clone())));
            if merges.len() > MOST_COLUMNS as usize {
                return Err(too_large());
            }
        }
        for (merge, value) in &merges {
            for column in merge.start.1..=merge.end.1.min(MOST_COLUMNS - 1) {
                // Some programs leave a value under a merge, where nobody can see it.
                let hidden =
                    (row, column) != merge.start && self.cells.get(column as usize).is_some_and(|c| !c.is_empty());
                value_count = value_count.saturating_sub(hidden.into());
                self.put(column, value.clone())?;
            }
        }
        self.merges_here = merges;
        self.table.take(row.saturating_add(1), &mut self.cells, value_count)?;
        self.cells.clear();
        Ok(())
    }
}
