//! Arguments reach SQL by name: the field `hotel_id` is the parameter `p_hotel_id`.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use tokio_postgres::types::{ToSql, Type};

/// A Rust type with the SQL type that it is sent as.
pub trait SqlValue {
    const TYPE: Type;

    fn into_sql(self) -> impl ToSql + Send + Sync + 'static;
}

/// `sql_value!(Id => INT8, |id| id.0)`; or, with no conversion, `sql_value!(Vec<ItemIn> => JSONB)`.
macro_rules! sql_value {
    ($rust:ty => JSONB) => {
        $crate::db::sql_value!($rust => JSONB, |value| $crate::db::SqlValue::into_sql($crate::db::Json(value)));
    };
    ($rust:ty => $sql:ident, |$value:ident| $converted:expr) => {
        impl $crate::db::SqlValue for $rust {
            const TYPE: tokio_postgres::types::Type = tokio_postgres::types::Type::$sql;

            fn into_sql(self) -> impl tokio_postgres::types::ToSql + Send + Sync + 'static {
                let $value = self;
                $converted
            }
        }
    };
}
pub(crate) use sql_value;

sql_value!(bool => BOOL, |value| value);
sql_value!(i32 => INT4, |value| value);
sql_value!(i64 => INT8, |value| value);
sql_value!(String => TEXT, |value| value);
sql_value!(&str => TEXT, |text| text.to_owned());
sql_value!(Vec<u8> => BYTEA, |value| value);
sql_value!(Vec<i32> => INT4_ARRAY, |value| value);

impl<T: SqlValue> SqlValue for Option<T> {
    const TYPE: Type = T::TYPE;

    fn into_sql(self) -> impl ToSql + Send + Sync + 'static {
        self.map(T::into_sql)
    }
}

/// Sent as `jsonb`, without its nulls: they mean "absent".
pub struct Json<T>(pub T);

impl<T: Serialize> SqlValue for Json<T> {
    const TYPE: Type = Type::JSONB;

    fn into_sql(self) -> impl ToSql + Send + Sync + 'static {
        let mut json = serde_json::to_value(self.0).expect("request types have string keys");
        strip_nulls(&mut json);
        (!json.is_null()).then_some(json)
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

#[derive(Clone)]
pub struct Arg {
    pub(super) value: Arc<dyn ToSql + Send + Sync>,
    pub(super) sql_type: Type,
}

impl<T: SqlValue> From<T> for Arg {
    fn from(value: T) -> Self {
        Self { value: Arc::new(value.into_sql()), sql_type: T::TYPE }
    }
}

/// Arguments by name, without the `p_`.
#[derive(Clone, Default)]
pub struct Args(pub(super) Vec<(Cow<'static, str>, Arg)>);

impl Args {
    pub fn with(mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Arg>) -> Self {
        self.0.push((name.into(), value.into()));
        self
    }

    pub fn and(mut self, more: impl Into<Self>) -> Self {
        self.0.append(&mut more.into().0);
        self
    }
}

/// `args! { partner: name, most: 10 }`
macro_rules! args {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::db::Args::default()$(.with(stringify!($name).trim_start_matches("r#"), $value))*
    };
}
pub(crate) use args;

/// A type that always gives the same arguments, so that a test can compare them with a function's parameters.
pub trait Arguments: Into<Args> {
    fn parameters() -> Vec<(&'static str, Type)>;
}

/// For `#[derive(Fields!)]`: each field of the struct is an argument.
macro_rules! Fields {
    ($(#[$_attribute:meta])* $_visibility:vis struct $name:ident {
        $($(#[$_of_field:meta])* $_field_visibility:vis $field:ident: $type:ty),* $(,)?
    }) => {
        impl From<$name> for $crate::db::Args {
            fn from($name { $($field),* }: $name) -> Self {
                $crate::db::args! { $($field: $field),* }
            }
        }

        impl $crate::db::Arguments for $name {
            fn parameters() -> Vec<(&'static str, tokio_postgres::types::Type)> {
                vec![$((stringify!($field).trim_start_matches("r#"), <$type as $crate::db::SqlValue>::TYPE)),*]
            }
        }
    };
}
pub(crate) use Fields;

/// `json_argument!(ItemIn => item)`: the whole struct is one `jsonb` argument.
macro_rules! json_argument {
    ($type:ty => $name:ident) => {
        impl From<$type> for $crate::db::Args {
            fn from(whole: $type) -> Self {
                $crate::db::args! { $name: $crate::db::Json(whole) }
            }
        }

        impl $crate::db::Arguments for $type {
            fn parameters() -> Vec<(&'static str, tokio_postgres::types::Type)> {
                vec![(stringify!($name), tokio_postgres::types::Type::JSONB)]
            }
        }
    };
}
pub(crate) use json_argument;
