//! An import: a file is read here, and judged and loaded by one SQL call. REST and the command line share both.

use macro_rules_attribute::derive;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use utoipa::ToSchema;

use super::file::{self, MOST_FILE_BYTES};
use super::findings::Findings;
use super::header::Form;
use super::row::Row;
use super::rows::Rows;
use super::table::Table;
use super::write::{Column, Kind, Workbook};
use crate::db::{Args, Arguments, Error, Fields, Json};
use crate::http::api::{Download, Upload};
use crate::http::body::{Allowance, Turns};
use crate::http::{Api, Call, NoInput, Reply, observe};

/// Files have turns of their own, so that long imports keep no receipt waiting.
static FILES: Turns = Turns::new(3);
/// A small file needs no turn to be received, and may still unpack to a large one.
static READERS: Semaphore = Semaphore::const_new(2);

pub trait Import: Default + 'static {
    type Arguments: Arguments;

    /// Takes the actor, those arguments, `findings` and `preview`.
    const OPERATION: &'static str;
    const FORM: &'static Form;

    fn take(&mut self, row: &mut Row) -> Reply<()>;
    fn into_arguments(self) -> Self::Arguments;
    fn template() -> Reply<Download>;
}

pub fn routes<I: Import>(api: &mut Api, path: &str) {
    let allowance = Allowance { most_bytes: MOST_FILE_BYTES, turns: &FILES };
    api.upload(path, I::OPERATION, allowance, upload::<I>).passing::<I::Arguments>().passing::<Found>().previewable();
    api.template(&format!("{path}/template"), I::OPERATION, I::template);
}

async fn upload<I: Import>(call: Call, upload: Upload<NoInput>) -> Reply<ImportOut> {
    let Upload { headers, name, bytes, turn, .. } = upload;
    let turns = (turn, READERS.acquire().await.map_err(Error::internal)?);
    let reading = tokio::task::spawn_blocking(move || (read::<I>(&name, &bytes, &|_, _| {}), turns));
    let (args, _turns) = reading.await.map_err(Error::internal)?;
    let report: ImportOut = call.run(args?).await?;
    Ok(report.worded(observe::wants_english(&headers)))
}

#[derive(Fields!)]
struct Found {
    findings: Json<Findings>,
}

/// The operation's arguments that come from the file.
pub fn read<I: Import>(name: &str, bytes: &[u8], progress: &dyn Fn(u64, u64)) -> Reply<Args> {
    let mut import = I::default();
    let mut take = |row: &mut Row| import.take(row);
    let mut rows = Rows::new(Table::new(I::FORM, name, &mut take), progress);
    file::read(name, bytes, &mut rows)?;

    let Table { findings, row_count, found_header, .. } = rows.table;
    if !found_header {
        let headings: Vec<&str> = I::FORM.fields.iter().take(4).map(|field| field.headings[0]).collect();
        return Err(Error::named("SHEET_HEADER_NOT_FOUND", [&headings.join(", ")]));
    } else if row_count == 0 && findings.problems.is_empty() {
        return Err(Error::named("SHEET_HAS_NO_ROWS", []));
    }
    Ok(import.into_arguments().into().and(Found { findings: Json(findings) }))
}

/// Blank sheets with these columns, and a page that explains the form's fields.
pub fn template(name: &str, form: &Form, sheets: &[(&str, &[Column])]) -> Reply<Download> {
    Workbook::build(name, |book| {
        for (name, columns) in sheets {
            book.sheet(name, columns, [Value::Null; 0])?;
        }
        let lines = form.fields.iter().map(|field| json!({"line": format!("{}:{}", field.headings[0], field.help)}));
        book.sheet("说明", &[("填写说明", "line", Kind::Text)], lines)
    })
}

/// The counts are of the sheets' rows.
#[derive(Deserialize, Serialize, ToSchema)]
pub struct ImportOut {
    pub preview: bool,
    /// Of a preview that would overwrite something: give it to the import, as `?version=`.
    pub version: Option<String>,
    pub new: i32,
    pub changed: i32,
    pub unchanged: i32,
    /// Above 0 in a preview only: an import with a problem is refused.
    pub refused: i32,
    /// What is created or changed, such as `newHotels` and `changedNights`.
    pub totals: std::collections::BTreeMap<String, i64>,
    /// At most 1,000, the unchanged last.
    pub rows: Vec<ImportedRowOut>,
    /// At most 1,000.
    pub problems: Vec<ImportRemarkOut>,
    /// What is created, and what is left out. At most 1,000.
    pub notes: Vec<ImportRemarkOut>,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct ImportedRowOut {
    pub sheet: String,
    pub row: i32,
    /// `new`, `changed` or `unchanged`.
    pub outcome: String,
    pub subject: String,
}

#[derive(Deserialize, Serialize, ToSchema)]
pub struct ImportRemarkOut {
    /// For a CSV file, its name.
    pub sheet: String,
    /// Absent for a whole sheet.
    pub row: Option<i32>,
    /// Such as `G2`; a row's number where no one cell is meant; absent for a whole sheet.
    pub cell: Option<String>,
    /// 200 for a note.
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    english: Option<String>,
}

impl ImportOut {
    pub fn worded(mut self, in_english: bool) -> Self {
        for remark in self.problems.iter_mut().chain(&mut self.notes) {
            if let Some(english) = remark.english.take().filter(|_| in_english) {
                remark.message = english;
            }
        }
        self
    }
}
