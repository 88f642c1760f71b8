//! Serving until told to stop, and then finishing what is under way.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::Database;
use crate::config::Config;
use crate::db::Db;
use crate::http;
use crate::outbox::worker::Worker;

const DRAIN_TIME_LIMIT: Duration = Duration::from_secs(15);

pub async fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; choose another with --listen"))
}

pub async fn run(listener: TcpListener, database: &Database, config: &Config) -> anyhow::Result<()> {
    let db = Db::new(&database.target, config.pool_size)?;
    let router = http::router(db.clone(), config.partners.clone(), crate::routes()).await?;
    let stopping = on_stop_signal()?;
    let worker = Worker::new(&database.target, config.partners.clone(), stopping.clone()).await?;
    let working = tokio::spawn(worker.run());

    if let Some(url) = database.private_url() {
        println!("Database: psql '{url}'");
    }
    println!("Listening on http://{}", listener.local_addr()?);
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let serving = async {
        axum::serve(listener, router).with_graceful_shutdown(stopping.clone().cancelled_owned()).await?;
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
