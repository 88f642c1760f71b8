//! `DATABASE_URL`, read as psql reads it.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, bail};
use percent_encoding::percent_decode_str;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Verify};

/// Parameters that the driver does not take, or not in all of libpq's forms, and their environment variables.
const OUR_PARAMETERS: [(&str, &str); 7] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("gssencmode", "PGGSSENCMODE"),
    ("client_encoding", "PGCLIENTENCODING"),
    ("sslcompression", "PGSSLCOMPRESSION"),
];

#[derive(Clone)]
pub struct Target {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Target {
    pub fn parse(url: &str) -> anyhow::Result<Self> {
        let (rest, ours) = split_off_our_parameters(url.trim())?;
        let parameter = |name: &str| {
            let variable = OUR_PARAMETERS.iter().find(|(known, _)| *known == name)?.1;
            ours.get(name).cloned().or_else(|| std::env::var(variable).ok())
        };
        let mut config: Config = rest.parse()?;
        fill_defaults(&mut config)?;

        let roots = parameter("sslrootcert");
        let default_mode = if roots.as_deref() == Some("system") { "verify-full" } else { "prefer" };
        let (mode, verify) = match parameter("sslmode").as_deref().unwrap_or(default_mode) {
            "disable" => (SslMode::Disable, Verify::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, Verify::Nothing),
            "require" if roots.is_none() => (SslMode::Require, Verify::Nothing),
            "require" | "verify-ca" => (SslMode::Require, Verify::Chain),
            "verify-full" => (SslMode::Require, Verify::ChainAndName),
            other => bail!("sslmode `{other}` is not known"),
        };
        config.ssl_mode(mode);
        let tls = tls::connector(verify, roots.as_deref(), parameter("sslcert").zip(parameter("sslkey")))?;
        Ok(Self { config, tls })
    }

    /// A connection of its own, outside any pool.
    pub async fn connect(&self) -> anyhow::Result<Client> {
        let (client, connection) = self.config.connect(self.tls.clone()).await.context("cannot reach the database")?;
        tokio::spawn(connection);
        Ok(client)
    }
}

fn split_off_our_parameters(url: &str) -> anyhow::Result<(String, HashMap<String, String>)> {
    let is_uri = url.starts_with("postgres://") || url.starts_with("postgresql://");
    let (base, parameters, separator) = if is_uri {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        (format!("{base}?"), query, "&")
    } else {
        (String::new(), url, " ")
    };

    let mut ours = HashMap::new();
    let mut drivers = Vec::new();
    for pair in parameters.split(separator) {
        match pair.split_once('=').filter(|(name, _)| OUR_PARAMETERS.iter().any(|(known, _)| known == name)) {
            Some((name, value)) if is_uri => ours.insert(name.into(), percent_decode_str(value).decode_utf8()?.into()),
            Some((name, value)) => ours.insert(name.into(), value.trim_matches('\'').into()),
            None => {
                drivers.push(pair);
                continue;
            }
        };
    }
    Ok((base + &drivers.join(separator), ours))
}

fn fill_defaults(config: &mut Config) -> anyhow::Result<()> {
    let variable = |name| std::env::var(name).ok();
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        match variable("PGHOST") {
            Some(host) => config.host(host),
            // Where Debian's and PostgreSQL's own builds put their sockets.
            None => config.host("/var/run/postgresql").host("/tmp"),
        };
    }
    if let ([], Some(port)) = (config.get_ports(), variable("PGPORT")) {
        config.port(port.parse().context("PGPORT")?);
    }
    if let (None, Some(user)) = (config.get_user(), variable("PGUSER")) {
        config.user(user);
    }
    if let (None, Some(password)) = (config.get_password(), variable("PGPASSWORD")) {
        config.password(password);
    }
    if let (None, Some(database)) = (config.get_dbname(), variable("PGDATABASE")) {
        config.dbname(database);
    }
    if config.get_application_name().is_none() {
        config.application_name(format!("holdfast {}", std::process::id()));
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(5));
    }
    // Of several hosts, only the primary is of any use.
    if config.get_hosts().len() > 1 && config.get_target_session_attrs() == TargetSessionAttrs::Any {
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    }
    // A primary that vanishes without closing its connections would otherwise be waited on for two hours.
    if config.get_keepalives_idle() == Config::new().get_keepalives_idle() {
        config
            .keepalives_idle(Duration::from_secs(10))
            .keepalives_interval(Duration::from_secs(5))
            .keepalives_retries(3);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(Duration::from_secs(25));
    }
    Ok(())
}
