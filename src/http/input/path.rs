//! The values in a path. `{hotelId}` is the argument `hotel_id`, and `{id as anomalyId}` the argument `anomaly_id`.
//! Its name gives a value's type: an `…Id` is an id, a `…Number` is an integer, and any other is text.

use axum::extract::RawPathParams;
use serde_json::{Value, json};
use tokio_postgres::types::Type;
use utoipa::PartialSchema;

use crate::db::{Args, Error};
use crate::http::{Id, Reply, Text};

pub struct Path {
    /// As the router and OpenAPI have it.
    pub template: String,
    pub values: Vec<PathValue>,
}

pub struct PathValue {
    pub name: String,
    pub parameter: String,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Id,
    Integer,
    Text,
}

impl Path {
    pub fn new(declared: &str) -> Self {
        let (mut segments, mut values) = (Vec::new(), Vec::new());
        for segment in declared.split('/') {
            match segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(PathValue::new) {
                Some(value) => {
                    segments.push(format!("{{{}}}", value.name));
                    values.push(value);
                }
                None => segments.push(segment.to_owned()),
            }
        }
        Self { template: segments.join("/"), values }
    }

    /// The arguments, and the first id among them.
    pub fn read(&self, given: &RawPathParams) -> Reply<(Args, Option<Id>)> {
        let (mut args, mut first_id) = (Args::default(), None);
        for (value, (_, text)) in self.values.iter().zip(given) {
            let (parameter, refuse) = (value.parameter.clone(), |name| Error::named(name, [&value.name]));
            args = match value.kind {
                Kind::Id => {
                    let id: Id = text.parse().map_err(|_| refuse("FIELD_NOT_ID"))?;
                    first_id.get_or_insert(id);
                    args.with(parameter, id)
                }
                Kind::Integer => args.with(parameter, text.parse::<i32>().map_err(|_| refuse("FIELD_NOT_INTEGER"))?),
                Kind::Text => args.with(parameter, text.parse::<Text>().map_err(|()| refuse("FIELD_NOT_TEXT"))?),
            };
        }
        Ok((args, first_id))
    }
}

impl PathValue {
    fn new(declared: &str) -> Self {
        let (name, meaning) = declared.split_once(" as ").unwrap_or((declared, declared));
        let parameter = heck::ToSnakeCase::to_snake_case(meaning);
        let kind = match parameter.rsplit('_').next() {
            Some("id") => Kind::Id,
            Some("number") => Kind::Integer,
            _ => Kind::Text,
        };
        Self { name: name.into(), parameter, kind }
    }

    pub fn schema(&self) -> Value {
        json!(match self.kind {
            Kind::Id => Id::schema(),
            Kind::Integer => i32::schema(),
            Kind::Text => Text::schema(),
        })
    }

    pub fn sql_type(&self) -> Type {
        match self.kind {
            Kind::Id => Type::INT8,
            Kind::Integer => Type::INT4,
            Kind::Text => Type::TEXT,
        }
    }
}
