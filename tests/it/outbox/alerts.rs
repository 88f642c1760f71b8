//! Alerts by e-mail, to an SMTP stand-in on loopback.

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::{Outbox, assert_state};

/// Ends each mail with the next of `verdicts`; an empty one hangs up. It passes on all that the session said.
async fn smtp(listener: TcpListener, verdicts: [&str; 4], sessions: mpsc::UnboundedSender<String>) {
    let mut verdicts = verdicts.into_iter();
    loop {
        let (reader, mut writer) = listener.accept().await.unwrap().0.into_split();
        let (mut lines, mut said, mut in_data) = (BufReader::new(reader).lines(), String::new(), false);
        writer.write_all(b"220 stand-in\r\n").await.unwrap();
        while let Ok(Some(line)) = lines.next_line().await {
            said += &format!("{line}\n");
            let reply = match line.as_str() {
                "." => {
                    sessions.send(said.clone()).unwrap();
                    verdicts.next().unwrap()
                }
                _ if in_data => continue,
                "DATA" => "354 go on",
                _ if line.starts_with("EHLO") => "250-stand-in\r\n250 AUTH PLAIN",
                _ if line.starts_with("AUTH") => "235 ok",
                _ => "250 ok",
            };
            in_data = line == "DATA";
            if reply.is_empty() || writer.write_all(format!("{reply}\r\n").as_bytes()).await.is_err() {
                break;
            }
        }
    }
}

#[tokio::test]
async fn an_alert_goes_by_email_once_and_each_smtp_reply_has_its_outcome() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = format!(
        "[email]\nurl = 'smtp://{}'\nusername = 'u'\npassword = 'p'\nfrom = 'Holdfast <holdfast@example.com>'\n\
         alerts_to = ['a@example.com', 'b@example.com']\ntimeout_ms = 30000",
        listener.local_addr().unwrap()
    );
    let (sender, mut sessions) = mpsc::unbounded_channel();
    tokio::spawn(smtp(listener, ["250 queued", "451 later", "554 no", ""], sender));
    let outbox = Outbox::with_config(&config).await;

    let ends = [("SUCCESS", "ACCEPTED"), ("PENDING", "NOT_SENT"), ("PENDING", "REFUSED"), ("QUARANTINED", "UNKNOWN")];
    for (status, outcome) in ends {
        let alert = format!("select outbox.alert(E'Trouble\\r\\nBcc: c@example.com', '{{}}', '{outcome}')");
        outbox.app.sql.run(&format!("{alert}; {alert}")).await;
        let id = outbox.app.sql.value(&format!("select id from outbox.event where occurrence = '{outcome}'")).await;
        assert_state(&outbox.until(id, "outcome is not null").await, status, outcome);
    }
    let session = sessions.recv().await.unwrap();
    assert!(session.contains("AUTH PLAIN AHUAcA==") && session.contains("Subject: [Holdfast] Trouble"), "{session}");
    assert_eq!(session.matches("RCPT TO").count(), 2);
    assert_eq!(outbox.app.sql.count("ops.anomalies where severity = 'HYGIENE'").await, 1);
}
