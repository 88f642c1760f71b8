//! From the JSON that a function returns to a typed value.

use anyhow::anyhow;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub trait Returned: DeserializeOwned + Serialize {}
impl<T: DeserializeOwned + Serialize> Returned for T {}

/// Empty text is a `void`.
///
/// A release ignores a key that `T` does not know, because newer rules may add one while it still serves. In the
/// tests' build that is an error: it is how a key that was renamed on one side shows, even an optional one.
pub fn decode<T: Returned>(json: &str) -> anyhow::Result<T> {
    let json = if json.is_empty() { "null" } else { json };
    let decoded = serde_json::from_str(json)?;
    if cfg!(debug_assertions)
        && let Some(key) = dropped_key(&serde_json::from_str(json)?, &serde_json::to_value(&decoded)?)
    {
        return Err(anyhow!("SQL returns the key {key}, which {} does not know", std::any::type_name::<T>()));
    }
    Ok(decoded)
}

fn dropped_key(returned: &Value, kept: &Value) -> Option<String> {
    match returned {
        Value::Array(entries) => (0..).zip(entries).find_map(|(at, entry)| dropped_key(entry, &kept[at])),
        Value::Object(fields) => fields.iter().find_map(|(key, field)| match kept.get(key) {
            Some(kept) => dropped_key(field, kept).map(|inner| format!("{key}.{inner}")),
            None => Some(key.clone()),
        }),
        _ => None,
    }
}
