//! Reading the keys of a configuration file.
//!
//! No error quotes a value, because any of them may be a secret.

use std::ops::RangeInclusive;

use anyhow::{Context, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

/// A table of the file. Its keys are taken out as they are read, so that those left over can be refused.
pub struct Section {
    pub name: String,
    table: Table,
}

/// Has no `Debug` or `Display`, so it cannot reach a log by accident.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl Section {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let table = toml::from_str(text).map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        Ok(Self { name: String::new(), table })
    }

    /// The key's full name, such as `pms.lakeside.url`.
    pub fn path(&self, key: &str) -> String {
        if self.name.is_empty() { key.into() } else { format!("{}.{key}", self.name) }
    }

    /// `expected` completes the sentence "KEY must be …".
    pub fn optional<T: DeserializeOwned>(&mut self, key: &str, expected: &str) -> anyhow::Result<Option<T>> {
        let value = self.table.remove(key).map(Value::try_into).transpose();
        value.map_err(|_| anyhow!("{} must be {expected}", self.path(key)))
    }

    pub fn required<T: DeserializeOwned>(&mut self, key: &str, expected: &str) -> anyhow::Result<T> {
        self.optional(key, expected)?.with_context(|| format!("{} is missing: it must be {expected}", self.path(key)))
    }

    pub fn text(&mut self, key: &str) -> anyhow::Result<String> {
        let text: String = self.required(key, "text in quotes")?;
        ensure!(!text.trim().is_empty(), "{} is empty", self.path(key));
        Ok(text.trim().into())
    }

    pub fn number(&mut self, key: &str, range: RangeInclusive<u64>, default: u64) -> anyhow::Result<u64> {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let number = self.optional(key, &expected)?.unwrap_or(default);
        ensure!(range.contains(&number), "{} must be {expected}", self.path(key));
        Ok(number)
    }

    /// Written in place, or as `{ env = "NAME" }` or `{ file = "PATH" }`.
    pub fn secret(&mut self, key: &str) -> anyhow::Result<Secret> {
        const EXPECTED: &str = r#"text in quotes, { env = "NAME" } or { file = "PATH" }"#;
        let path = self.path(key);
        let value: Value = self.required(key, EXPECTED)?;
        let source = |name: &str| value.as_table().filter(|table| table.len() == 1)?.get(name)?.as_str();
        let secret = match (value.as_str(), source("env"), source("file")) {
            (Some(text), ..) => text.to_owned(),
            (_, Some(name), _) => {
                std::env::var(name).map_err(|_| anyhow!("{path} names an environment variable that is not set"))?
            }
            (.., Some(file)) => {
                std::fs::read_to_string(file).with_context(|| format!("{path} names a file that cannot be read"))?
            }
            _ => bail!("{path} must be {EXPECTED}"),
        };
        let secret = secret.trim_start_matches('\u{feff}').trim();
        ensure!(!secret.is_empty(), "{path} is empty");
        Ok(Secret(secret.into()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.table.contains_key(key)
    }

    pub fn has_section(&self, key: &str) -> bool {
        self.table.get(key).is_some_and(Value::is_table)
    }

    pub fn section(&mut self, key: &str) -> anyhow::Result<Option<Self>> {
        let table = self.optional(key, &format!("a table, written [{}]", self.path(key)))?;
        Ok(table.map(|table| Self { name: self.path(key), table }))
    }

    pub fn keys(&self) -> Vec<String> {
        self.table.keys().cloned().collect()
    }

    pub fn finish(self) -> anyhow::Result<()> {
        match self.table.keys().next() {
            Some(key) => bail!("{} is not a known key", self.path(key)),
            None => Ok(()),
        }
    }
}
