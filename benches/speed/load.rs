//! The load generator. It speaks just enough HTTP to cost as little as pgbench does, on the cores that they share.

use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Connection {
    stream: TcpStream,
    pub token: String,
    received: Vec<u8>,
    latencies: Vec<Duration>,
}

impl Connection {
    pub async fn open(address: &str, token: &str) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self { stream, token: token.into(), received: Vec::new(), latencies: Vec::new() }
    }

    /// Returns the reply's body.
    pub async fn send(&mut self, method: &str, path: &str, body: &str) -> &str {
        let started = Instant::now();
        let (token, length) = (&self.token, body.len());
        let request = format!(
            "{method} {path} HTTP/1.1\r\nhost: bench\r\nauthorization: Bearer {token}\r\n\
             content-length: {length}\r\n\r\n{body}"
        );
        self.stream.write_all(request.as_bytes()).await.unwrap();

        self.received.clear();
        let body_start = loop {
            assert!(self.stream.read_buf(&mut self.received).await.unwrap() > 0, "the server hung up");
            if let Some(body_start) = body_start_if_whole(&self.received) {
                break body_start;
            }
        };
        self.latencies.push(started.elapsed());
        str::from_utf8(&self.received[body_start..]).unwrap()
    }

    pub async fn expect(&mut self, code: u32, method: &str, path: &str, body: &str) {
        let reply = self.send(method, path, body).await;
        assert!(reply.starts_with(&format!("{{\"code\":{code},")), "{method} {path}: {reply}");
    }
}

fn body_start_if_whole(received: &[u8]) -> Option<usize> {
    let body_start = received.windows(4).position(|bytes| bytes == b"\r\n\r\n")? + 4;
    let head = str::from_utf8(&received[..body_start]).ok()?;
    let length: usize = head.split("content-length: ").nth(1)?.lines().next()?.parse().ok()?;
    (received.len() >= body_start + length).then_some(body_start)
}

pub struct Round {
    pub per_second: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
}

/// Has each connection repeat `step` until the time is up.
pub async fn round(connections: &mut [Connection], length: Duration, step: impl AsyncFn(&mut Connection)) -> Round {
    let started = Instant::now();
    let step = &step;
    futures_util::future::join_all(connections.iter_mut().map(|connection| async move {
        while started.elapsed() < length {
            step(connection).await;
        }
    }))
    .await;
    let seconds = started.elapsed().as_secs_f64();

    let mut latencies: Vec<Duration> = connections.iter_mut().flat_map(|each| each.latencies.drain(..)).collect();
    latencies.sort();
    let percentile_ms = |percent: usize| latencies[latencies.len() * percent / 100].as_secs_f64() * 1000.0;
    Round { per_second: latencies.len() as f64 / seconds, p50_ms: percentile_ms(50), p99_ms: percentile_ms(99) }
}

pub async fn connect(count: usize, address: &str, token: &str) -> Vec<Connection> {
    futures_util::future::join_all((0..count).map(|_| Connection::open(address, token))).await
}
