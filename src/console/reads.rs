//! A page's reads, joined into one statement: one round trip, and one snapshot for all that it shows.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::data::Data;
use crate::db::{Arg, Error};
use crate::http::catalogue::Catalogue;
use crate::http::{Date, Id, Reply, Text};

/// `$hotelId::bigint` is the value of that name in the path or the query, and null if there is none.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$([a-z]\w*)(?:::(bigint|integer|date|boolean))?").expect("the pattern is valid"));
static OPERATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\w+\.\w+)\(actor\b").expect("the pattern is valid"));

/// Evaluated first, so that the instants in every read come out in the business time zone.
const ZONE: &str = "set_config('TimeZone', core.setting('core.time_zone'), true)";

pub struct Reads {
    /// An expression of type `json`.
    pub sql: String,
    parameters: Vec<(String, String)>,
}

impl Reads {
    /// `gate` is the operation that a visitor must be allowed, if any. A read that their role may not make is null.
    pub fn join(reads: &[(&str, &str)], gate: Option<&str>, catalogue: &Catalogue, first_parameter: usize) -> Self {
        let mut parameters = Vec::new();
        let mut columns = String::new();
        for (name, read) in reads {
            let mut sql = PARAMETER
                .replace_all(read, |found: &Captures| {
                    parameters.push((found[1].into(), found.get(2).map_or("", |kind| kind.as_str()).into()));
                    format!("${}", first_parameter + parameters.len() - 1)
                })
                .into_owned();
            if let Some(operation) = OPERATION.captures(read).and_then(|found| catalogue.operations.get(&found[1])) {
                sql =
                    format!("case when actor_role = any ('{{{}}}') then (select {sql}) end", operation.roles.join(","));
            }
            columns += &format!(", '{name}', {sql}");
        }
        if gate.is_some() {
            columns += ", 'unreviewedRestore', outbox.unreviewed_restore()";
        }
        let (me, role) = match gate {
            Some(gate) => ("core.read_own_user(actor)", format!(", core.authorize(actor, '{gate}') actor_role")),
            None => ("null", String::new()),
        };
        let sql = format!("(select json_build_object('me', {me}, 'now', core.now(){columns}) from {ZONE}{role})");
        Self { sql, parameters }
    }

    pub fn arguments(&self, given: &Data) -> Reply<Vec<Arg>> {
        self.parameters.iter().map(|(name, kind)| argument(name, kind, given[name.as_str()].text())).collect()
    }
}

fn argument(name: &str, kind: &str, text: &str) -> Reply<Arg> {
    fn parsed<T>(text: &str, parse: fn(&str) -> Option<T>) -> Option<Arg>
    where
        Option<T>: Into<Arg>,
    {
        if text.is_empty() { Some(None.into()) } else { parse(text).map(|value| Some(value).into()) }
    }
    let (argument, complaint) = match kind {
        "bigint" => (parsed::<Id>(text, |text| text.parse().ok()), "FIELD_NOT_ID"),
        "integer" => (parsed::<i32>(text, |text| text.parse().ok()), "FIELD_NOT_INTEGER"),
        "boolean" => (parsed::<bool>(text, |text| text.parse().ok()), "FIELD_NOT_BOOLEAN"),
        "date" => (parsed::<Date>(text, |text| serde_json::from_value(text.into()).ok()), "FIELD_NOT_DATE"),
        _ => (parsed::<Text>(text, |text| text.parse().ok()), "FIELD_NOT_TEXT"),
    };
    argument.ok_or_else(|| Error::named(complaint, [&name]))
}
