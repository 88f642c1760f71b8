//! What a read returned, in the form that templates want. One type serves every page, which keeps builds short.
//!
//! `row["name"]` is null where there is no such field. Null prints as nothing, and is an empty list in a loop.
//! In an `if`, null, false, zero and anything empty are false.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Index;

use jiff::civil::Weekday;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::Value;

static NULL: Data = Data::Null;

/// A number is serialized as a string, because a script would round an id.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(from = "Value")]
pub enum Data {
    #[default]
    #[serde(untagged)]
    Null,
    #[serde(untagged)]
    Bool(bool),
    #[serde(untagged)]
    Number(String),
    #[serde(untagged)]
    Text(String),
    #[serde(untagged)]
    List(Vec<Data>),
    #[serde(untagged)]
    Object(BTreeMap<String, Data>),
}

impl From<Value> for Data {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(yes) => Self::Bool(yes),
            Value::Number(number) => Self::Number(number.as_str().into()),
            Value::String(text) => Self::Text(text),
            Value::Array(entries) => Self::List(entries.into_iter().map(Self::from).collect()),
            Value::Object(fields) => Self::Object(fields.into_iter().map(|(key, field)| (key, field.into())).collect()),
        }
    }
}

impl Data {
    pub fn text(&self) -> &str {
        match self {
            Self::Number(text) | Self::Text(text) => text,
            Self::Bool(true) => "true",
            Self::Bool(false) => "false",
            _ => "",
        }
    }

    /// Compares as text. Unlike `==`, it works at any depth of `[…]`.
    pub fn is(&self, value: impl fmt::Display) -> bool {
        self.text() == value.to_string()
    }

    /// Whether it is one of these codes, which are parted by spaces.
    pub fn is_among(&self, codes: &str) -> bool {
        codes.split(' ').any(|code| code == self.text())
    }

    pub fn list(&self) -> &[Self] {
        if let Self::List(entries) = self { entries } else { &[] }
    }

    /// The entries of a list whose `field` has this value.
    pub fn having(&self, field: &str, value: impl fmt::Display) -> Self {
        let value = value.to_string();
        Self::List(self.into_iter().filter(|entry| entry[field].text() == value).cloned().collect())
    }

    /// The entries of a list whose `field` is true in an `if`.
    pub fn with(&self, field: &str) -> Self {
        Self::List(self.into_iter().filter(|entry| askama::PrimitiveType::get(&entry[field])).cloned().collect())
    }

    /// The first entry whose `field` has this value, or null.
    pub fn find(&self, field: &str, value: impl fmt::Display) -> &Self {
        let value = value.to_string();
        self.into_iter().find(|entry| entry[field].text() == value).unwrap_or(&NULL)
    }

    pub fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.text().is_empty() { other } else { self }
    }

    /// The first entry for each value of `field`.
    pub fn distinct(&self, field: &str) -> Self {
        let mut seen = BTreeSet::new();
        let is_first = |entry: &&Self| entry[field].known() && seen.insert(entry[field].text().to_owned());
        Self::List(self.into_iter().filter(is_first).cloned().collect())
    }

    /// The entries and then null: the rows of a form, and the blank one that `data-add` copies.
    pub fn and_blank(&self) -> impl Iterator<Item = &Self> {
        self.into_iter().chain([&NULL])
    }

    pub fn count(&self) -> usize {
        self.list().len()
    }

    pub fn sum(&self, field: &str) -> Self {
        Self::Number(self.into_iter().filter_map(|entry| entry[field].decimal()).sum::<Decimal>().to_string())
    }

    pub fn greatest(&self, field: &str) -> Self {
        let greatest = self.into_iter().filter_map(|entry| entry[field].decimal()).max();
        Self::Number(greatest.unwrap_or_default().to_string())
    }

    /// The sum of an object's fields, which are parted by spaces.
    pub fn added(&self, fields: &str) -> Decimal {
        fields.split(' ').filter_map(|field| self[field].decimal()).sum()
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.decimal().zip(other.decimal()).map_or(Self::Null, |(this, other)| Self::Number((this - other).to_string()))
    }

    pub fn at_least(&self, least: i32) -> Self {
        Self::Number(self.decimal().unwrap_or_default().max(least.into()).to_string())
    }

    /// Tells a price of 0 from one that is unknown.
    pub fn known(&self) -> bool {
        *self != Self::Null
    }

    /// Every plain value inside, under the name of the field that holds it.
    pub fn leaves(&self) -> Vec<(Self, &Self)> {
        let Self::Object(fields) = self else { return self.into_iter().flat_map(Self::leaves).collect() };
        let mut leaves = Vec::new();
        for (name, field) in fields {
            let entries = if let Self::List(entries) = field { entries } else { std::slice::from_ref(field) };
            for entry in entries {
                match entry {
                    Self::Object(_) | Self::List(_) => leaves.extend(entry.leaves()),
                    _ => leaves.push((Self::Text(name.clone()), entry)),
                }
            }
        }
        leaves
    }

    /// An object with just these fields, which are parted by spaces.
    pub fn only(&self, fields: &str) -> Self {
        Self::Object(fields.split_whitespace().map(|field| (field.into(), self[field].clone())).collect())
    }

    pub fn each_only(&self, fields: &str) -> Self {
        Self::List(self.into_iter().map(|entry| entry.only(fields)).collect())
    }

    /// For `data-values`, which fills a dialog.
    pub fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn is_after(&self, other: &Self) -> bool {
        self > other
    }

    pub fn plus_days(&self, days: i32) -> Self {
        let later = self.date().and_then(|date| date.checked_add(jiff::Span::new().days(days)).ok());
        later.map_or(Self::Null, |date| Self::Text(date.to_string()))
    }

    pub fn days_until(&self, later: &Self) -> i32 {
        self.date().zip(later.date()).map_or(0, |(date, later)| (later - date).get_days())
    }

    /// Friday and Saturday nights, which hotels price apart.
    pub fn is_weekend_night(&self) -> bool {
        self.date().is_some_and(|date| matches!(date.weekday(), Weekday::Friday | Weekday::Saturday))
    }

    pub fn date(&self) -> Option<jiff::civil::Date> {
        self.text().get(..10)?.parse().ok()
    }

    pub fn decimal(&self) -> Option<Decimal> {
        self.text().parse().ok()
    }
}

impl Index<&str> for Data {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        if let Self::Object(fields) = self { fields.get(key).unwrap_or(&NULL) } else { &NULL }
    }
}

impl<'a> IntoIterator for &'a Data {
    type Item = &'a Data;
    type IntoIter = std::slice::Iter<'a, Data>;

    fn into_iter(self) -> Self::IntoIter {
        self.list().iter()
    }
}

impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl askama::PrimitiveType for Data {
    type Value = bool;

    fn get(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(yes) => *yes,
            Self::Number(_) => self.decimal() != Some(Decimal::ZERO),
            Self::Text(text) => !text.is_empty(),
            Self::List(entries) => !entries.is_empty(),
            Self::Object(fields) => !fields.is_empty(),
        }
    }
}

impl PartialEq<str> for Data {
    fn eq(&self, text: &str) -> bool {
        self.text() == text
    }
}

// askama borrows once more for each `[…]` and each `let`.
impl PartialEq<str> for &Data {
    fn eq(&self, text: &str) -> bool {
        self.text() == text
    }
}

/// Numbers by size; text, and so dates and instants, by character.
impl PartialOrd for Data {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            _ if self == other => Some(Ordering::Equal),
            (Self::Number(_), Self::Number(_)) => self.decimal()?.partial_cmp(&other.decimal()?),
            (Self::Text(text), Self::Text(other)) => text.partial_cmp(other),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Data;

    #[test]
    fn an_id_reaches_scripts_with_all_its_digits() {
        let row: Data = serde_json::from_str(r#"{"id": 9223372036854775807, "gone": null}"#).unwrap();
        assert_eq!(row.json(), r#"{"gone":null,"id":"9223372036854775807"}"#);
    }
}
