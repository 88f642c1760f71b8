//! From a file's bytes to its rows of cells, within limits. The content says what a file is, never its name.

use std::io::{self, BufReader, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use jiff::civil::Date;
use quick_xml::events::Event;

use super::cell::Cell;
use super::dates::{EPOCH_1900, EPOCH_1904};
use super::rows::{Rows, too_large};
use super::xls;
use crate::db::Error;
use crate::http::Reply;

pub const MOST_FILE_BYTES: usize = 32 << 20;
const MOST_SHEETS: usize = 500;
const MOST_UNPACKED_BYTES: u64 = 160 << 20;
/// Real workbooks unpack to about 10 times their size.
const MOST_UNPACKING_RATIO: u64 = 200;
/// Sheets are streamed, but the other parts of a workbook are held in memory, the styles at many times their size.
const MOST_PART_BYTES: u64 = 16 << 20;
const MOST_STYLE_BYTES: u64 = 4 << 20;
/// Excel's longest text, with room for markup around each character.
const MOST_CELL_BYTES: u64 = 4 << 20;
const MOST_XML_DEPTH: usize = 64;
const SAMPLE_BYTES: usize = 64 << 10;

pub fn read(name: &str, bytes: &[u8], rows: &mut Rows) -> Reply<()> {
    match bytes {
        _ if bytes.len() > MOST_FILE_BYTES => Err(Error::named("FILE_TOO_LARGE", [&(MOST_FILE_BYTES >> 20)])),
        [b'P', b'K', 3, 4, ..] => read_xlsx(bytes, rows),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => read_xls(bytes, rows),
        _ => read_text(name, bytes, rows),
    }
}

pub(super) fn unreadable<E>(_: E) -> Error {
    Error::named("SHEET_UNREADABLE", [])
}

fn read_text(name: &str, bytes: &[u8], rows: &mut Rows) -> Reply<()> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let beyond_ascii = &bytes[encoding_rs::Encoding::ascii_valid_up_to(bytes)..];
    detector.feed(&beyond_ascii[..beyond_ascii.len().min(SAMPLE_BYTES)], false);
    let (text, _, damaged) = detector.guess(Some(b"cn"), Utf8Detection::Allow).decode(bytes);
    if damaged || text.trim_start().starts_with('<') {
        return Err(unreadable(()));
    }

    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let unquoted = || sample.split(|byte| *byte == b'"').step_by(2).flatten();
    let separator = b";\t,".iter().max_by_key(|separator| unquoted().filter(|byte| byte == separator).count());
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator.copied().unwrap_or(b','));
    let mut reader = reader.from_reader(text.as_bytes());

    rows.begin_sheet(name, Vec::new());
    let (mut record, mut row, mut start) = (csv::StringRecord::new(), 0, 0);
    while reader.read_record(&mut record).map_err(unreadable)? {
        // The parser passes over empty lines, which Excel numbers.
        let end = reader.position().byte() as usize;
        let line = &text[start..end];
        let gap = &line[..line.len() - line.trim_start_matches(['\r', '\n']).len()];
        let split_line_end = text[..start].ends_with('\r') && gap.starts_with('\n');
        row += (gap.len() - gap.matches("\r\n").count() - usize::from(split_line_end)) as u32;
        if line.matches('"').count() % 2 == 1 && line.trim().contains(['\r', '\n']) {
            // An unclosed quote has swallowed the rows below it.
            return Err(Error::named("SHEET_QUOTE_UNCLOSED", [&(row + 1)]));
        }
        for (column, field) in (0..).zip(&record) {
            rows.push((row, column), Cell::typed(field))?;
        }
        (rows.progress)(end as u64, text.len() as u64);
        (row, start) = (row + 1, end);
    }
    rows.end_sheet()
}

fn read_xlsx(bytes: &[u8], rows: &mut Rows) -> Reply<()> {
    check_unpacked_size(bytes)?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let epoch = if book.has_1904_epoch() { EPOCH_1904 } else { EPOCH_1900 };
    for name in visible_sheets(book.sheets_metadata(), rows)? {
        rows.begin_sheet(&name, book.merge_cells_by_sheet_name(&name).map_err(unreadable)?);
        let mut cells = book.worksheet_cells_reader(&name).map_err(unreadable)?;
        let last_row = cells.dimensions().end.0;
        while let Some(found) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let cell = match (found.value, found.formula) {
                (DataRef::Empty, Some(_)) => Cell::Broken("=…".into()),
                (value, _) => cell_of(value, epoch),
            };
            rows.push(found.pos, cell)?;
            (rows.progress)(found.pos.0.into(), last_row.into());
        }
        rows.end_sheet()?;
    }
    Ok(())
}

/// Unpacks every part once, to nowhere, because the sizes that an archive declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Reply<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = MOST_UNPACKED_BYTES.min(MOST_UNPACKING_RATIO * bytes.len() as u64);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let most = room.min(match &name {
            name if name.ends_with("styles.xml") => MOST_STYLE_BYTES,
            name if name.ends_with("sharedstrings.xml") || !name.contains("worksheets") => MOST_PART_BYTES,
            _ => room,
        });
        let declared = part.size();
        let size = match declared {
            _ if declared > most => declared,
            _ if declared > MOST_PART_BYTES => measure_large_sheet(part.take(most + 1))?,
            _ => io::copy(&mut part.take(declared + 1), &mut io::sink()).map_err(unreadable)?,
        };
        if size > most.min(declared) {
            return Err(Error::named("SHEET_UNPACKS_TOO_LARGE", []));
        }
        room -= size;
    }
    Ok(())
}

/// Its size. A sheet is streamed, but each cell is held whole, and copied several times.
fn measure_large_sheet(sheet: impl Read) -> Reply<u64> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(sheet).take(MOST_CELL_BYTES));
    let (mut text, mut depth, mut cell_depth) = (Vec::new(), 0, None);
    loop {
        let event = xml.read_event_into(&mut text);
        if xml.get_ref().limit() == 0 || depth > MOST_XML_DEPTH {
            return Err(Error::named("SHEET_UNPACKS_TOO_LARGE", []));
        }
        match event.map_err(unreadable)? {
            Event::Eof => return Ok(xml.buffer_position()),
            Event::Start(tag) => {
                cell_depth = cell_depth.or((tag.local_name().as_ref() == "c").then_some(depth));
                depth += 1;
            }
            Event::End(_) => {
                depth -= 1;
                cell_depth = cell_depth.filter(|cell_depth| *cell_depth < depth);
            }
            _ => {}
        }
        text.clear();
        if cell_depth.is_none() {
            xml.get_mut().set_limit(MOST_CELL_BYTES);
        }
    }
}

fn read_xls(bytes: &[u8], rows: &mut Rows) -> Reply<()> {
    let mut book = xls::open(bytes)?;
    let epoch = if book.has_1904_epoch() { EPOCH_1904 } else { EPOCH_1900 };
    for name in visible_sheets(book.sheets_metadata(), rows)? {
        rows.begin_sheet(&name, book.merge_cells_by_sheet_name(&name).map_err(unreadable)?);
        let range = book.worksheet_range(&name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            rows.push((top + row as u32, left + column as u32), cell_of(borrowed(value), epoch))?;
        }
        rows.end_sheet()?;
    }
    Ok(())
}

fn visible_sheets(sheets: &[calamine::Sheet], rows: &mut Rows) -> Reply<Vec<String>> {
    let mut names = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if sheets.len() > MOST_SHEETS || names.contains(&sheet.name) {
            return Err(if sheets.len() > MOST_SHEETS { too_large() } else { unreadable(()) });
        } else if sheet.visible == SheetVisible::Visible {
            names.push(sheet.name.clone());
        } else {
            rows.pass_over_hidden(&sheet.name);
        }
    }
    Ok(names)
}

fn borrowed(value: &calamine::Data) -> DataRef<'_> {
    match value {
        calamine::Data::Int(number) => DataRef::Int(*number),
        calamine::Data::Float(number) => DataRef::Float(*number),
        calamine::Data::String(text) => DataRef::SharedString(text),
        calamine::Data::DateTime(date) => DataRef::DateTime(*date),
        calamine::Data::Error(error) => DataRef::Error(error.clone()),
        other => DataRef::String(other.to_string()),
    }
}

fn cell_of(value: DataRef, epoch: Date) -> Cell {
    match value {
        DataRef::Empty => Cell::Empty,
        DataRef::Int(number) => Cell::Number(number as f64, epoch),
        DataRef::Float(number) => Cell::Number(number, epoch),
        DataRef::SharedString(text) => Cell::typed(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Cell::typed(&text),
        DataRef::Bool(value) => Cell::Text(value.to_string()),
        DataRef::DateTime(date) => {
            let days = jiff::Span::new().try_days(date.as_f64() as i64).and_then(|days| epoch.checked_add(days));
            days.map_or_else(|_| Cell::Broken("####".into()), Cell::Date)
        }
        DataRef::Error(error) => Cell::Broken(error.to_string().replace('\0', "")),
    }
}
