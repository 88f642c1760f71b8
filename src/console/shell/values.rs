//! JSON for scripts, as in `data-values`, which fills a dialog.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

pub trait ForScripts: Serialize {
    /// As the REST routes give it, except that a number is a string: a script would round a long one.
    fn json(&self) -> String {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        quote_numbers(&mut json);
        json.to_string()
    }
}

impl<T: Serialize + ?Sized> ForScripts for T {}

fn quote_numbers(json: &mut Value) {
    match json {
        Value::Number(number) => *json = number.as_str().into(),
        Value::Array(entries) => entries.iter_mut().for_each(quote_numbers),
        Value::Object(fields) => fields.values_mut().for_each(quote_numbers),
        _ => {}
    }
}

/// An object made field by field, where a whole record would say too much.
#[derive(Default, Serialize)]
pub struct Values(Map<String, Value>);

impl Values {
    pub fn and(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.insert(name.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.json())
    }
}

/// Every plain value in JSON of no fixed shape, as text, under the name of the field that holds it.
pub fn leaves<'a>(name: &'a str, json: &'a Value) -> Vec<(&'a str, String)> {
    match json {
        Value::Object(fields) => fields.iter().flat_map(|(name, field)| leaves(name, field)).collect(),
        Value::Array(entries) => entries.iter().flat_map(|entry| leaves(name, entry)).collect(),
        Value::String(text) => vec![(name, text.clone())],
        Value::Null => vec![(name, String::new())],
        Value::Bool(_) | Value::Number(_) => vec![(name, json.to_string())],
    }
}

#[cfg(test)]
mod tests {
    use super::Values;

    #[test]
    fn a_number_reaches_scripts_with_all_its_digits() {
        let values = Values::default().and("id", [i64::MAX]).and("gone", ());
        assert_eq!(values.to_string(), r#"{"gone":null,"id":["9223372036854775807"]}"#);
    }
}
