//! Each call that was made, and what its caller was entitled to believe.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::support::Sql;
use crate::support::partner::{Partner, Service};

#[derive(Default)]
pub struct History {
    started: AtomicUsize,
    calls: Mutex<Vec<Call>>,
    deadlocks: AtomicUsize,
}

#[derive(serde::Serialize)]
struct Call {
    id: usize,
    kind: &'static str,
    outcome: &'static str,
    code: Option<i64>,
    order_no: Option<String>,
}

impl History {
    pub fn len(&self) -> usize {
        self.started.load(Ordering::Relaxed)
    }

    /// Returns the reply's `data`, or its code; 0 stands for no reply.
    pub async fn call(&self, kind: &'static str, request: RequestBuilder) -> Result<Value, i64> {
        let id = self.started.fetch_add(1, Ordering::Relaxed);
        let request = request.header("x-request-id", format!("drill-{id}")).header("x-language", "en");
        let reply = async { request.send().await?.json::<Value>().await }.await;
        let never_left = reply.as_ref().is_err_and(reqwest::Error::is_connect);
        let mut reply = reply.unwrap_or_default();
        let code = reply["code"].as_i64();
        let outcome = match code {
            Some(200) => "succeeded",
            None if !never_left => "unknown",
            Some(503) if reply["message"].as_str().unwrap().contains("may have taken effect") => "unknown",
            _ => "failed",
        };
        let order_no = reply["data"]["orderNo"].as_str().map(String::from);
        self.calls.lock().unwrap().push(Call { id, kind, outcome, code, order_no });

        if matches!(code, None | Some(503)) {
            // Or an outage would use the run up.
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        if code == Some(200) { Ok(reply["data"].take()) } else { Err(code.unwrap_or_default()) }
    }

    pub fn read_log(&self, log: &str) {
        self.deadlocks.fetch_add(log.matches("deadlock").count(), Ordering::Relaxed);
    }

    /// Puts the calls and the partner's books beside the product's tables, for verdict.sql to compare.
    pub async fn load(&self, sql: &Sql, partner: &Partner) {
        sql.run(include_str!("verdict.sql")).await;
        let calls = std::mem::take(&mut *self.calls.lock().unwrap());
        for chunk in calls.chunks(10_000) {
            let insert = "insert into drill.call select * from jsonb_populate_recordset(null::drill.call, $1)";
            sql.0.execute(insert, &[&json!(chunk)]).await.unwrap();
        }
        for service in [Service::Messages, Service::Reservations, Service::Payments, Service::Refunds] {
            let insert = "insert into drill.record select $1, r ->> 'key', r from jsonb_array_elements($2) r";
            sql.0.execute(insert, &[&format!("{service:?}"), &json!(partner.records(service))]).await.unwrap();
        }
        sql.run(&format!("insert into drill.log values ({}); analyze", self.deadlocks.load(Ordering::Relaxed))).await;
    }
}
