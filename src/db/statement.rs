//! SQL text with typed arguments.

use std::fmt::Write;
use std::sync::Arc;

use deadpool_postgres::Object;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row};

use super::Error;

#[derive(Clone)]
pub struct Statement {
    pub sql: String,
    pub args: Vec<Arg>,
}

impl Statement {
    pub fn new(sql: impl Into<String>, args: Vec<Arg>) -> Self {
        Self { sql: sql.into(), args }
    }

    pub fn call(function: &str, args: Vec<Arg>) -> Self {
        let placeholders: Vec<String> = (1..=args.len()).map(|n| format!("${n}")).collect();
        Self::new(format!("select {function}({})::text", placeholders.join(", ")), args)
    }

    /// One statement with a column for each of these, which return one value and use `$` for parameters alone.
    pub(super) fn together<'a>(statements: impl Iterator<Item = &'a Self>) -> Self {
        let (mut columns, mut args) = (Vec::new(), Vec::new());
        for statement in statements {
            let mut pieces = statement.sql.split('$');
            let mut column = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
                let number: usize = piece[..piece.len() - rest.len()].parse().expect("a parameter's number");
                write!(column, "${}{rest}", args.len() + number).ok();
            }
            columns.push(column);
            args.extend_from_slice(&statement.args);
        }
        Self::new(format!("select ({})", columns.join("), (")), args)
    }

    pub(super) async fn run(&self, client: &Client) -> Result<Vec<Row>, Error> {
        let args: Vec<(&(dyn ToSql + Sync), Type)> =
            self.args.iter().map(|arg| (&*arg.value as _, arg.sql_type.clone())).collect();
        Ok(client.query_typed(&self.sql, &args).await?)
    }

    /// Only for a statement whose columns cannot change: a prepared one outlives an upgrade.
    pub(super) async fn run_prepared(&self, client: &Object) -> Result<Vec<Row>, Error> {
        let types: Vec<Type> = self.args.iter().map(|arg| arg.sql_type.clone()).collect();
        let prepared = client.prepare_typed_cached(&self.sql, &types).await.map_err(|cause| match cause.into() {
            Error::OutcomeUnknown(cause) => Error::Unavailable(cause),
            other => other,
        })?;
        let values: Vec<&(dyn ToSql + Sync)> = self.args.iter().map(|arg| &*arg.value as _).collect();
        Ok(client.query(&prepared, &values).await?)
    }
}

/// A value of a result's only row. A null, like a `void`, is empty text.
pub(super) fn text(rows: &[Row], column: usize) -> Result<String, Error> {
    let [row] = rows else { return Err(Error::internal(anyhow::anyhow!("{} rows in place of one", rows.len()))) };
    Ok(row.try_get::<_, Option<String>>(column).map_err(Error::internal)?.unwrap_or_default())
}

pub(super) fn decode<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(if json.is_empty() { "null" } else { json }).map_err(Error::internal)
}

#[derive(Clone)]
pub struct Arg {
    value: Arc<dyn ToSql + Send + Sync>,
    sql_type: Type,
}

impl Arg {
    pub fn new(value: impl ToSql + Send + Sync + 'static, sql_type: Type) -> Self {
        Self { value: Arc::new(value), sql_type }
    }

    /// As `jsonb`, without its nulls: they mean "absent".
    pub fn json(value: &impl Serialize) -> Self {
        let mut json = serde_json::to_value(value).expect("request types have string keys");
        strip_nulls(&mut json);
        Self::new((!json.is_null()).then_some(json), Type::JSONB)
    }
}

fn strip_nulls(json: &mut Value) {
    match json {
        Value::Array(entries) => entries.iter_mut().for_each(strip_nulls),
        Value::Object(fields) => fields.retain(|_, value| {
            strip_nulls(value);
            !value.is_null()
        }),
        _ => {}
    }
}

/// Lets a type, and an `Option` of it, be passed to SQL: `sql_arg!(Id => INT8, |id| id.0)`.
macro_rules! sql_arg {
    ($rust:ty => $sql:ident, $convert:expr) => {
        impl From<$rust> for $crate::db::Arg {
            fn from(value: $rust) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$rust>> for $crate::db::Arg {
            fn from(value: Option<$rust>) -> Self {
                Self::new(value.map($convert), tokio_postgres::types::Type::$sql)
            }
        }
    };
}
pub(crate) use sql_arg;

sql_arg!(bool => BOOL, |value| value);
sql_arg!(i32 => INT4, |value| value);
sql_arg!(i64 => INT8, |value| value);
sql_arg!(String => TEXT, |value| value);
sql_arg!(&str => TEXT, str::to_owned);
sql_arg!(Vec<u8> => BYTEA, |value| value);
sql_arg!(Vec<i32> => INT4_ARRAY, |value| value);
