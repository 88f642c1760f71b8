//! `DATABASE_URL`, read as psql reads it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use percent_encoding::percent_decode_str;
use tokio_postgres::config::{Host, SslMode, TargetSessionAttrs};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::health::Health;
use super::tls::{self, Verify};

/// Parameters that the driver does not take, or not in all of libpq's forms, and their environment variables.
const OUR_PARAMETERS: [(&str, &str); 8] = [
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("gssencmode", "PGGSSENCMODE"),
    ("client_encoding", "PGCLIENTENCODING"),
    ("sslcompression", "PGSSLCOMPRESSION"),
];

const GREETING_TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Target {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
    pub(super) health: Arc<Health>,
    /// What `tls` was made from, as libpq's variables.
    tls_variables: Vec<(&'static str, String)>,
}

impl Target {
    pub fn parse(url: &str) -> anyhow::Result<Self> {
        let (rest, ours) = split_off_our_parameters(url.trim())?;
        let parameter = |name: &str| {
            let variable = OUR_PARAMETERS.iter().find(|(known, _)| *known == name)?.1;
            ours.get(name).cloned().or_else(|| std::env::var(variable).ok()).filter(|value| !value.is_empty())
        };
        let mut config: Config = rest.parse()?;
        config.target_session_attrs(match parameter("target_session_attrs").as_deref().unwrap_or("any") {
            "any" | "prefer-standby" => TargetSessionAttrs::Any,
            "read-write" | "primary" => TargetSessionAttrs::ReadWrite,
            "read-only" | "standby" => TargetSessionAttrs::ReadOnly,
            other => bail!("target_session_attrs `{other}` is not known"),
        });
        fill_defaults(&mut config)?;

        let in_home = std::env::home_dir().map(|home| home.join(".postgresql/root.crt")).filter(|path| path.exists());
        let roots = parameter("sslrootcert").or(in_home.map(|path| path.display().to_string()));
        let default_mode = if roots.as_deref() == Some("system") { "verify-full" } else { "prefer" };
        let sslmode = parameter("sslmode").unwrap_or(default_mode.into());
        let (mode, verify) = match sslmode.as_str() {
            "disable" => (SslMode::Disable, Verify::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, Verify::Nothing),
            "require" if roots.is_none() => (SslMode::Require, Verify::Nothing),
            "require" | "verify-ca" => (SslMode::Require, Verify::Chain),
            "verify-full" => (SslMode::Require, Verify::ChainAndName),
            other => bail!("sslmode `{other}` is not known"),
        };
        // Anyone can get a public certificate for some name, so the system's roots prove nothing without the name.
        ensure!(
            verify == Verify::ChainAndName || roots.as_deref() != Some("system"),
            "sslrootcert=system needs sslmode=verify-full"
        );
        ensure!(
            verify != Verify::Chain || roots.is_some(),
            "sslmode=verify-ca needs a root certificate: name its file with sslrootcert, or use verify-full"
        );
        config.ssl_mode(mode);
        let tls = tls::connector(verify, roots.as_deref(), parameter("sslcert").zip(parameter("sslkey")))?;
        let roots = roots.or((verify == Verify::ChainAndName).then(|| "system".into()));
        let tls_variables = [
            ("PGSSLMODE", Some(sslmode)),
            ("PGSSLROOTCERT", roots),
            ("PGSSLCERT", parameter("sslcert")),
            ("PGSSLKEY", parameter("sslkey")),
        ];
        let tls_variables = tls_variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Ok(Self { config, tls, health: Arc::new(Health::new(None)), tls_variables })
    }

    /// For a server whose files are in this folder.
    pub fn stored_in(self, folder: &Path) -> Self {
        Self { health: Arc::new(Health::new(Some(folder.into()))), ..self }
    }

    /// The variables that lead PostgreSQL's own programs to the same database.
    pub(super) fn environment(&self) -> Vec<(&'static str, String)> {
        fn list<T>(values: &[T], show: impl Fn(&T) -> String) -> String {
            values.iter().map(show).collect::<Vec<_>>().join(",")
        }
        let config = &self.config;
        let host = |host: &Host| match host {
            Host::Tcp(name) => name.clone(),
            Host::Unix(folder) => folder.display().to_string(),
        };
        let session = match config.get_target_session_attrs() {
            TargetSessionAttrs::ReadWrite => "read-write",
            TargetSessionAttrs::ReadOnly => "read-only",
            _ => "any",
        };
        let variables = [
            ("PGHOST", list(config.get_hosts(), host)),
            ("PGHOSTADDR", list(config.get_hostaddrs(), ToString::to_string)),
            ("PGPORT", list(config.get_ports(), ToString::to_string)),
            ("PGUSER", config.get_user().unwrap_or_default().into()),
            ("PGPASSWORD", String::from_utf8_lossy(config.get_password().unwrap_or_default()).into()),
            ("PGDATABASE", config.get_dbname().unwrap_or_default().into()),
            ("PGOPTIONS", config.get_options().unwrap_or_default().into()),
            ("PGTARGETSESSIONATTRS", session.into()),
            ("PGCONNECT_TIMEOUT", "10".into()),
            ("PGCLIENTENCODING", "UTF8".into()),
        ];
        variables.into_iter().filter(|(_, value)| !value.is_empty()).chain(self.tls_variables.clone()).collect()
    }

    /// A connection of its own, outside any pool.
    pub async fn connect(&self) -> anyhow::Result<Client> {
        // The driver's limit is for each socket alone, which a frozen server's kernel still accepts.
        let each = self.config.get_connect_timeout().copied().unwrap_or_default();
        let limit = each * self.config.get_hosts().len() as u32 + GREETING_TIME_LIMIT;
        let connected = tokio::time::timeout(limit, self.config.connect(self.tls.clone())).await;
        let connected = connected.context("cannot reach the database: it does not answer")?;
        let (client, connection) = connected.context("cannot reach the database")?;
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
                drivers.push(if is_uri { with_hosts_apart(pair) } else { pair.into() });
                continue;
            }
        };
    }
    Ok((base + &drivers.join(separator), ours))
}

/// The driver takes `?host=a,b` for one name.
fn with_hosts_apart(pair: &str) -> String {
    if !pair.starts_with("host=") {
        return pair.into();
    }
    [",", "%2C", "%2c"].iter().fold(pair.into(), |pair: String, comma| pair.replace(comma, "&host="))
}

fn fill_defaults(config: &mut Config) -> anyhow::Result<()> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        for host in variable("PGHOST").unwrap_or_default().split(',') {
            match host {
                // Where Debian's and PostgreSQL's own builds put their sockets.
                "" => config.host("/var/run/postgresql").host("/tmp"),
                host => config.host(host),
            };
        }
    }
    if let ([], Some(ports)) = (config.get_ports(), variable("PGPORT")) {
        for port in ports.split(',') {
            config.port(if port.is_empty() { 5432 } else { port.trim().parse().context("PGPORT")? });
        }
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
