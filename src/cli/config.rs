//! What the configuration file says. Business settings are not here: they live in the database.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;

use crate::config::Section;
use crate::connect::Partners;
use crate::http::Edge;
use crate::http::client::TrustedProxies;

pub struct Config {
    pub listen: SocketAddr,
    pub pool_size: usize,
    pub edge: Edge,
    pub partners: Arc<Partners>,
}

impl Config {
    pub fn load(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path else { return Self::parse("") };
        let read = || Self::parse(&std::fs::read_to_string(path)?);
        read().with_context(|| format!("cannot use the configuration in {}", path.display()))
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let mut root = Section::parse(text)?;
        let config = Self {
            listen: root
                .optional("listen", "an address and a port, such as \"127.0.0.1:8080\"")?
                .unwrap_or((Ipv4Addr::LOCALHOST, 8080).into()),
            pool_size: root.number("pool_size", 2..=1000, 16)? as usize,
            edge: edge(&mut root)?,
            partners: Arc::new(Partners::configure(&mut root)?),
        };
        root.finish()?;
        Ok(config)
    }
}

fn edge(root: &mut Section) -> anyhow::Result<Edge> {
    const PROXIES: &str = r#"a list of addresses or networks, such as ["10.0.0.0/8"]"#;
    let proxies: Option<Vec<String>> = root.optional("trusted_proxies", PROXIES)?;
    let proxies = proxies.unwrap_or_else(|| vec!["127.0.0.0/8".into(), "::1".into()]);
    let network = |text: &String| text.parse().ok().or_else(|| Some(text.parse::<IpAddr>().ok()?.into()));
    let proxies = proxies.iter().map(network).collect::<Option<_>>();
    let codes_per_hour = root.number("codes_per_client_per_hour", 1..=1_000_000, 20)? as u32;
    let visits_per_second = root.number("visits_per_client_per_second", 1..=1_000_000, 50)? as u32;
    Ok(Edge {
        trusted_proxies: TrustedProxies(proxies.with_context(|| format!("trusted_proxies must be {PROXIES}"))?),
        metrics_token: root.has("metrics_token").then(|| root.secret("metrics_token")).transpose()?,
        idle_timeout: Duration::from_millis(root.number("idle_timeout_ms", 100..=3_600_000, 30_000)?),
        codes_per_hour: NonZeroU32::try_from(codes_per_hour)?,
        visits_per_second: NonZeroU32::try_from(visits_per_second)?,
    })
}
