//! SQL text with typed arguments.

use std::fmt::Write;
use std::time::Duration;

use deadpool_postgres::Object;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row};

use super::{Arg, Args, Error};

#[derive(Clone, Default)]
pub struct Statement {
    pub sql: String,
    args: Vec<Arg>,
}

impl Statement {
    /// In a request's statement, the milliseconds that it has waited. Null on a first try, which may not wait.
    pub const WAITED: &str = "$1";

    pub fn new(sql: impl Into<String>, args: Vec<Arg>) -> Self {
        Self { sql: sql.into(), args }
    }

    /// The start of a statement for [`super::Db::request`].
    pub fn request() -> Self {
        Self::new("", vec![None::<i32>.into()])
    }

    pub(super) fn set_waited(&mut self, waited: Option<Duration>) {
        self.args[0] = waited.map(|waited| waited.as_millis() as i32).into();
    }

    /// Adds a value, and gives its placeholder.
    pub fn bind(&mut self, value: impl Into<Arg>) -> String {
        self.args.push(value.into());
        format!("${}", self.args.len())
    }

    /// Adds the arguments, and gives the call. `caller` is an expression for the function's first parameter.
    pub fn invoke(&mut self, function: &str, caller: Option<&str>, args: Args) -> String {
        let named = args.0.into_iter().map(|(name, value)| format!("p_{name} => {}", self.bind(value)));
        format!("{function}({})", caller.map(str::to_owned).into_iter().chain(named).collect::<Vec<_>>().join(", "))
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
