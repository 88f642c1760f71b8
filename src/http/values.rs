//! The wire's value types. One that does not parse complains with the name of a catalogue entry.

use std::fmt;
use std::iter::Sum;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use rust_decimal::Decimal;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::db::sql_value;

pub(super) const COMPLAINTS: [&str; 6] =
    ["FIELD_REQUIRED", "FIELD_NOT_ID", "FIELD_NOT_TEXT", "FIELD_NOT_MONEY", "FIELD_NOT_DATE", "FIELD_NOT_INSTANT"];

/// Goes out as a string, because JavaScript rounds numbers of 17 digits and more.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Id(pub i64);

/// Text that PostgreSQL can store: no NUL.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Text(pub String);

/// An exact amount. It is a JSON number on the wire, and never a float on the way.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Money(pub Decimal);

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Date(pub jiff::civil::Date);

/// Goes out in UTC. It remembers the offset that it came with, which for a page is the business time zone's.
#[derive(Clone, Copy, Debug)]
pub struct Instant {
    pub at: Timestamp,
    pub offset: Offset,
}

#[derive(Deserialize, Serialize)]
pub struct Page<T> {
    pub records: Vec<T>,
    pub total: i64,
}

impl<T> Page<T> {
    pub fn is_whole(&self) -> bool {
        self.records.len() as i64 == self.total
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.map(|amount| amount.0).sum())
    }
}

macro_rules! displayed_as_inside {
    ($($type:ty),*) => {$(
        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
displayed_as_inside!(Id, Text, Money, Date);

impl FromStr for Id {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl FromStr for Text {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        if text.contains('\0') { Err(()) } else { Ok(Self(text.into())) }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl Serialize for Instant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.at.serialize(serializer)
    }
}

impl Serialize for Money {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Number::from_str(&self.0.to_string()).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

fn digits(value: &Value) -> Option<&str> {
    value.as_number().map(Number::as_str).or(value.as_str())
}

fn parse_money(digits: &str) -> Option<Money> {
    // The decimal parser also takes `1_000`, and rounds an exponent's mantissa that is too long for it.
    let number = Number::from_str(digits.trim()).ok()?;
    let exact = match number.as_str().split_once(['e', 'E']) {
        Some((mantissa, _)) => {
            Decimal::from_str_exact(mantissa).and_then(|_| Decimal::from_scientific(number.as_str()))
        }
        None => Decimal::from_str_exact(number.as_str()),
    };
    exact.ok().map(Money)
}

fn parse_date(text: &str) -> Option<Date> {
    // The parser also takes `20271001`, and a date with a time.
    (text.len() == "YYYY-MM-DD".len())
        .then(|| text.parse().ok())?
        .filter(|date: &jiff::civil::Date| date.year() > 0)
        .map(Date)
}

fn parse_instant(text: &str) -> Option<Instant> {
    Some(Instant { at: text.parse().ok()?, offset: Pieces::parse(text).ok()?.to_numeric_offset()? })
}

macro_rules! wire_value {
    ($type:ident, $complaint:literal, $parse:expr, $schema:tt) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let parse: fn(&Value) -> Option<Self> = $parse;
                match Value::deserialize(deserializer)? {
                    Value::Null => Err(D::Error::custom("FIELD_REQUIRED")),
                    value => parse(&value).ok_or_else(|| D::Error::custom($complaint)),
                }
            }
        }

        impl PartialSchema for $type {
            fn schema() -> RefOr<Schema> {
                serde_json::from_str(&serde_json::json!($schema).to_string()).expect("the schema is valid")
            }
        }

        impl ToSchema for $type {}
    };
}

wire_value!(Id, "FIELD_NOT_ID", |value| digits(value)?.parse().ok(), {
    "type": ["string", "integer"], "pattern": "^-?[0-9]{1,19}$",
    "description": "A 64-bit id: a string going out, a string or a number coming in."
});
wire_value!(Text, "FIELD_NOT_TEXT", |value| value.as_str()?.parse().ok(), { "type": "string" });
wire_value!(Money, "FIELD_NOT_MONEY", |value| parse_money(digits(value)?), {
    "type": ["number", "string"],
    "description": "Yuan, with at most two decimals: a number going out, a number or a string coming in."
});
wire_value!(Date, "FIELD_NOT_DATE", |value| parse_date(value.as_str()?), { "type": "string", "format": "date" });
wire_value!(Instant, "FIELD_NOT_INSTANT", |value| parse_instant(value.as_str()?), {
    "type": "string", "format": "date-time"
});

sql_value!(Id => INT8, |id| id.0);
sql_value!(Vec<Id> => INT8_ARRAY, |ids| ids.iter().map(|id| id.0).collect::<Vec<_>>());
sql_value!(Text => TEXT, |text| text.0);
sql_value!(Vec<Text> => TEXT_ARRAY, |texts| texts.into_iter().map(|text| text.0).collect::<Vec<_>>());
sql_value!(Money => NUMERIC, |money| money.0);
sql_value!(Date => DATE, |date| date.0);
sql_value!(Instant => TIMESTAMPTZ, |instant| instant.at);
