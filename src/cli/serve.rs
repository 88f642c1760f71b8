//! Serving until told to stop, and then finishing what is under way.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Database;
use super::config::Config;
use crate::db::Db;
use crate::http;
use crate::outbox::worker::Worker;

const DRAIN_TIME_LIMIT: Duration = Duration::from_secs(15);
/// A sale's buyers connect all at once, and one who finds the queue full waits a second to try again.
const MOST_UNACCEPTED_CONNECTIONS: u32 = 4096;
/// Each connection is a file, and a process usually starts with room for 1,024.
const MOST_OPEN_FILES: u64 = 65_536;

pub fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    if let Err(cause) = allow_more_open_files() {
        tracing::warn!("cannot raise the limit on open files: {cause}");
    }
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(MOST_UNACCEPTED_CONNECTIONS)
    };
    listen().with_context(|| format!("cannot listen on {address}; choose another with --listen"))
}

fn allow_more_open_files() -> nix::Result<()> {
    let (soft, hard) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(MOST_OPEN_FILES)), hard)
}

pub async fn run(listener: TcpListener, database: &Database, config: &Config) -> anyhow::Result<()> {
    let db = Db::new(&database.target, config.pool_size)?;
    let router = http::router(db.clone(), &config.edge, super::routes::all(&config.partners)).await?;
    let stopping = on_stop_signal()?;
    let worker = Worker::new(&database.target, config.partners.clone(), stopping.clone()).await?;
    let working = tokio::spawn(worker.run());

    if let Some(url) = database.private_url() {
        println!("Database: psql '{url}'");
    }
    crate::core::first_admin::greet(&db, listener.local_addr()?).await?;
    println!("Listening on http://{}", listener.local_addr()?);
    let serving = async {
        http::server::serve(listener, router, &config.edge, stopping.clone()).await;
        db.close().await;
        working.await?;
        anyhow::Ok(())
    };
    let overdue = async {
        stopping.cancelled().await;
        tracing::info!("stopping");
        tokio::time::sleep(DRAIN_TIME_LIMIT).await;
    };
    tokio::select! {
        drained = serving => drained?,
        () = overdue => tracing::warn!("stopped with requests or calls to partners still open"),
    }
    Ok(())
}

fn on_stop_signal() -> anyhow::Result<CancellationToken> {
    let stopping = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signal, stopping) = (signal(kind)?, stopping.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stopping.cancel();
        });
    }
    Ok(stopping)
}
