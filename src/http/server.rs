//! Taking connections: so many at once, and none that stays idle, half-sent or unread for long.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Edge;
use super::client::{Client, Peer};

const MOST_CONNECTIONS: usize = 16_384;
/// For a client that connects directly. A proxy speaks for many.
const MOST_CONNECTIONS_A_CLIENT: usize = 1024;
/// A connection's buffer, and so a request's line and headers.
const MOST_HEAD_BYTES: usize = 32 << 10;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// Returns once `stopping` is cancelled and the requests under way are answered.
pub async fn serve(listener: TcpListener, router: Router, edge: &Edge, stopping: CancellationToken) {
    // Done once here, or axum would prepare a route again for each request.
    let router = router.with_state(());
    let (places, connections) = (Arc::new(Semaphore::new(MOST_CONNECTIONS)), TaskTracker::new());
    // Each connection holds a clone of its client's entry.
    let mut clients: HashMap<Client, Arc<()>> = HashMap::new();
    let next = async || (places.clone().acquire_owned().await, listener.accept().await);

    while let Some((place, accepted)) = stopping.run_until_cancelled(next()).await {
        let (stream, peer) = match accepted {
            Ok((stream, peer)) => (stream, peer.ip()),
            Err(cause) => {
                tracing::warn!("cannot accept a connection: {cause}");
                tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                continue;
            }
        };
        // Sweeping only when the map would grow keeps the cost per connection constant.
        if clients.len() == clients.capacity() {
            clients.retain(|_, entry| Arc::strong_count(entry) > 1);
        }
        let entry = clients.entry(peer.into()).or_default();
        if Arc::strong_count(entry) > MOST_CONNECTIONS_A_CLIENT && !edge.trusted_proxies.contains(peer) {
            continue;
        }
        let held = (place, entry.clone());
        let serving = converse(stream, Peer(peer), router.clone(), edge.idle_timeout, stopping.clone());
        connections.spawn(async move {
            serving.await;
            drop(held);
        });
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn converse(stream: TcpStream, peer: Peer, router: Router, idle_timeout: Duration, stopping: CancellationToken) {
    stream.set_nodelay(true).ok();
    // Ends a connection whose other end takes none of its reply.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(idle_timeout)).ok();

    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<_>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut http = http1::Builder::new();
    // The time for a request's head runs from the end of the last reply, so it covers idleness too.
    http.timer(TokioTimer::new()).header_read_timeout(idle_timeout).max_buf_size(MOST_HEAD_BYTES);
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(stream), service));
    if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
