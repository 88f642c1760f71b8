//! The SQL catalogues of errors and operations, read once: an error must be worded while the database is down too.

use std::collections::HashMap;

use crate::db::{Db, Error, Message, Statement};

const OPERATIONS: &str = "select name, summary, roles,
    exists (select from pg_proc where oid = to_regproc(name) and 'p_version' = any (proargnames)) from core.operation";

pub struct Catalogue {
    errors: HashMap<String, Message>,
    pub operations: HashMap<String, Operation>,
}

pub struct Operation {
    pub summary: String,
    pub roles: Vec<String>,
    takes_version: bool,
}

impl Catalogue {
    pub async fn load(db: &Db) -> anyhow::Result<Self> {
        let read = |sql: &str| db.rows(Statement::new(sql, Vec::new()));
        let errors = read("select name, code, message_zh, message_en from core.error").await?;
        let operations = read(OPERATIONS).await?;
        Ok(Self {
            errors: errors
                .iter()
                .map(|row| (row.get(0), Message { code: row.get(1), zh: row.get(2), en: row.get(3) }))
                .collect(),
            operations: operations
                .iter()
                .map(|row| {
                    (row.get(0), Operation { summary: row.get(1), roles: row.get(2), takes_version: row.get(3) })
                })
                .collect(),
        })
    }

    pub fn takes_version(&self, operation: &str) -> bool {
        self.operations.get(operation).is_some_and(|operation| operation.takes_version)
    }

    pub fn word(&self, error: &Error, request_id: &str) -> Message {
        match error {
            Error::Refused(message) => (**message).clone(),
            Error::Named(name, values) => self.fill(name, values),
            Error::Busy(_) => self.fill("BUSY", &[]),
            Error::Unavailable(_) => self.fill("UNAVAILABLE", &[]),
            Error::OutcomeUnknown(_) => self.fill("OUTCOME_UNKNOWN", &[]),
            Error::Internal(_) => self.fill("INTERNAL", &[request_id.to_owned()]),
        }
    }

    pub fn fill(&self, name: &str, values: &[String]) -> Message {
        let Some(Message { code, zh, en }) = self.errors.get(name) else {
            tracing::error!(name, "not in the error catalogue");
            return Message { code: 500, zh: name.into(), en: name.into() };
        };
        Message { code: *code, zh: format(zh, values), en: format(en, values) }
    }
}

/// Fills `%1$s` to `%9$s`, as SQL's `format` does. Values are never read as templates.
fn format(template: &str, values: &[String]) -> String {
    let mut pieces = template.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (position, rest) in pieces.filter_map(|piece| piece.split_once("$s")) {
        let value = position.parse::<usize>().ok().and_then(|position| values.get(position.checked_sub(1)?));
        text.extend([value.map_or("", String::as_str), rest]);
    }
    text
}
