//! The configuration file. Business settings are not here: they live in the database.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub listen: SocketAddr,
    pub pool_size: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 8080).into(), pool_size: 16 }
    }
}

impl Config {
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        Self::read(path).with_context(|| format!("cannot use the configuration in {}", path.display()))
    }

    fn read(path: &Path) -> anyhow::Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let config: Self = serde_path_to_error::deserialize(toml::Deserializer::parse(&text).map_err(unquoted(&text))?)
            .map_err(|error| {
                let key = error.path().to_string();
                unquoted(&text)(error.into_inner()).context(key)
            })?;
        ensure!((2..=1000).contains(&config.pool_size), "pool_size must be from 2 to 1000");
        Ok(config)
    }
}

/// The parser's own rendering quotes the offending line, which may hold a secret.
fn unquoted(text: &str) -> impl Fn(toml::de::Error) -> anyhow::Error {
    move |error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow::anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
    }
}
