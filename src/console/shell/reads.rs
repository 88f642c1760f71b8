//! A page's reads. They go in one statement: one round trip, and one snapshot for all that the page shows.

use crate::db::{Args, Statement};

/// A call of a SQL function that returns JSON.
pub struct Read {
    function: &'static str,
    args: Args,
    when: When,
}

enum When {
    Always,
    Allowed,
    Never,
}

pub fn read(function: &'static str, args: impl Into<Args>) -> Read {
    Read { function, args: args.into(), when: When::Always }
}

impl Read {
    /// The start of a list.
    pub fn first(self, count: i32) -> Self {
        Self { args: self.args.with("page_size", count), ..self }
    }

    /// Null for a role that may not run the operation, in place of a refusal of the whole page.
    pub fn if_allowed(self) -> Self {
        Self { when: When::Allowed, ..self }
    }

    /// Null unless it is wanted.
    pub fn only_if(self, is_wanted: bool) -> Self {
        if is_wanted { self } else { Self { when: When::Never, ..self } }
    }
}

/// None, one or several reads, whose results are `()`, a value or a tuple.
pub trait Reads {
    /// An expression for the results. `caller` is one for each function's first parameter.
    fn bind(self, statement: &mut Statement, caller: Option<&str>) -> String;
}

impl Reads for () {
    fn bind(self, _: &mut Statement, _: Option<&str>) -> String {
        "null".into()
    }
}

impl Reads for Read {
    fn bind(self, statement: &mut Statement, caller: Option<&str>) -> String {
        let Self { function, args, when } = self;
        match when {
            When::Always => statement.invoke(function, caller, args),
            When::Allowed => {
                let call = statement.invoke(function, caller, args);
                format!("case when core.may_run({}, '{function}') then {call} end", caller.unwrap_or("null"))
            }
            When::Never => "null".into(),
        }
    }
}

impl<const N: usize> Reads for [Read; N] {
    fn bind(self, statement: &mut Statement, caller: Option<&str>) -> String {
        format!("json_build_array({})", self.map(|read| read.bind(statement, caller)).join(", "))
    }
}
