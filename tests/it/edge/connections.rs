//! Connections that do nothing are closed, and the metrics stay inside.

use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::App;

/// All that the server says before it closes the connection. The limit only keeps a broken test from hanging.
async fn until_closed(app: &App, sent: &str) -> String {
    let mut connection = TcpStream::connect(app.server.address()).await.unwrap();
    connection.write_all(sent.as_bytes()).await.unwrap();
    let mut heard = String::new();
    tokio::time::timeout(Duration::from_secs(50), connection.read_to_string(&mut heard)).await.unwrap().unwrap();
    heard
}

#[tokio::test]
async fn idle_and_half_sent_connections_are_closed() {
    let app = App::with_config("idle_timeout_ms = 1000").await;
    let (silent, half_a_head, kept_alive, half_a_body) = tokio::join!(
        until_closed(&app, ""),
        until_closed(&app, "GET /healthz HTTP/1.1\r\nHost: x\r\n"),
        until_closed(&app, "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"),
        until_closed(&app, "POST /v3/admin/auth/login HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{"),
    );
    assert_eq!([silent, half_a_head], ["", ""]);
    assert!(kept_alive.starts_with("HTTP/1.1 200"));
    assert!(half_a_body.contains("没有传完"), "{half_a_body}");
}

#[tokio::test]
async fn metrics_answer_this_machine_or_the_token_and_no_proxy() {
    let app = App::with_config(r#"metrics_token = "let me see""#).await;
    for (version, headers, status) in [
        ("1.1", "Host: 127.0.0.1:8080", 200),
        ("1.1", "Host: [::1]", 200),
        ("1.1", "Host: localhost\r\nX-Forwarded-For: 127.0.0.1", 401),
        ("1.1", "Host: localhost\r\nForwarded: for=192.0.2.1", 401),
        ("1.1", "Host: holdfast.example", 401),
        ("1.0", "Host: 127.0.0.1:8080", 401),
        ("1.1", "Host: holdfast.example\r\nAuthorization: Bearer let me in", 401),
        ("1.1", "Host: holdfast.example\r\nAuthorization: Bearer let me see", 200),
    ] {
        let request = format!("GET /metrics HTTP/{version}\r\n{headers}\r\nConnection: close\r\n\r\n");
        let reply = until_closed(&app, &request).await;
        assert_eq!(reply[9..12].parse(), Ok(status), "{headers}");
        assert_eq!(reply.contains("holdfast_db_up"), status == 200);
    }
}
