//! Reading a JSON body or a query into an `In`, so that a fault is known by its kind and not by serde's wording.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use serde_json::value::RawValue;

use crate::db::Error;
use crate::http::{Reply, values};

/// A value as the caller gave it.
pub enum Given<'a> {
    Json(&'a RawValue),
    /// The values of a query, by name.
    Query(Vec<(String, Given<'a>)>),
    Word(Cow<'a, str>),
}

impl<'a> Given<'a> {
    pub fn read<T: DeserializeOwned>(self) -> Reply<T> {
        serde_path_to_error::deserialize(self).map_err(|error| {
            let path = error.path().to_string();
            error.into_inner().about(&path)
        })
    }

    fn is_null(&self) -> bool {
        matches!(self, Self::Json(json) if json.get() == "null")
    }

    fn json<T: Deserialize<'a>>(self, otherwise: Fault) -> Result<T, Fault> {
        match self {
            _ if self.is_null() => Err(Fault::Value("FIELD_REQUIRED")),
            Self::Json(json) => T::deserialize(json).map_err(|_| otherwise),
            Self::Query(_) | Self::Word(_) => Err(otherwise),
        }
    }

    fn scalar<T: Deserialize<'a> + FromStr>(self, otherwise: Fault) -> Result<T, Fault> {
        match self {
            Self::Word(word) => word.parse().map_err(|_| otherwise),
            _ => self.json(otherwise),
        }
    }
}

const MALFORMED: Fault = Fault::Value("FIELD_MALFORMED");

#[derive(Debug)]
pub enum Fault {
    /// A catalogue entry about the value itself.
    Value(&'static str),
    /// A catalogue entry, and the field of this object that it is about.
    Field(&'static str, &'static str),
    NotAChoice(&'static [&'static str]),
}

impl Fault {
    fn about(self, path: &str) -> Error {
        match self {
            Self::Value(name) => Error::named(name, [&path]),
            Self::Field(name, field) => Error::named(name, [&format!("{path}.{field}").trim_start_matches('.')]),
            Self::NotAChoice(codes) => Error::named("FIELD_NOT_A_CHOICE", [&path, &codes.join(", ")]),
        }
    }
}

impl de::Error for Fault {
    /// Our own value types complain with the name of a catalogue entry.
    fn custom<T: fmt::Display>(complaint: T) -> Self {
        let complaint = complaint.to_string();
        values::COMPLAINTS.into_iter().find(|name| *name == complaint).map_or(MALFORMED, Self::Value)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Field("FIELD_REQUIRED", field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::Field("FIELD_REPEATED", field)
    }

    fn unknown_variant(_: &str, codes: &'static [&'static str]) -> Self {
        Self::NotAChoice(codes)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl std::error::Error for Fault {}

impl<'a> Deserializer<'a> for Given<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self {
            Self::Json(json) => json.deserialize_any(visitor).map_err(|_| MALFORMED),
            Self::Query(fields) => visitor.visit_map(MapDeserializer::new(fields.into_iter())),
            Self::Word(word) => visitor.visit_str(&word),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_bool(self.scalar(Fault::Value("FIELD_NOT_BOOLEAN"))?)
    }

    fn deserialize_i32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_i32(self.scalar(Fault::Value("FIELD_NOT_INTEGER"))?)
    }

    fn deserialize_f32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(self.scalar(MALFORMED)?)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        let entries: Vec<&RawValue> = self.json(Fault::Value("FIELD_NOT_LIST"))?;
        visitor.visit_seq(SeqDeserializer::new(entries.into_iter().map(Self::Json)))
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        let fields = match self {
            Self::Query(fields) => fields,
            _ => self.json::<Fields>(MALFORMED)?.0,
        };
        visitor.visit_map(MapDeserializer::new(fields.into_iter()))
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        codes: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(self.scalar::<String>(Fault::NotAChoice(codes))?.into_deserializer())
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i64 u8 u16 u32 u64 f64 char str string bytes byte_buf unit unit_struct newtype_struct tuple tuple_struct
        map identifier
    }
}

impl<'a> IntoDeserializer<'a, Fault> for Given<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// An object's fields. A map would hide a name that is given twice.
#[derive(Default)]
struct Fields<'a>(Vec<(String, Given<'a>)>);

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some((name, json)) = object.next_entry()? {
            self.0.push((name, Given::Json(json)));
        }
        Ok(self)
    }
}
