//! Draining a backlog of messages to a partner that answers at once, beside the sale yardstick.
//!
//! A drain is 100,000 events, or `BENCH_EVENTS`. The second is made with ten times as many finished ones in the table.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::rig::{Product, ROUNDS, Rig, median};

const KIND: &str = "
    set search_path = holdfast_command;
    create function public.is_wanted(bigint) returns boolean language plpgsql stable as 'begin return true; end';
    call outbox.define_kind('bench.message', 'message', '短信', 'thing', p_still_wanted => 'public.is_wanted')";

pub async fn run(rig: &Rig) {
    let events: u64 = std::env::var("BENCH_EVENTS").map_or(100_000, |events| events.parse().unwrap());
    let (config, received) = start_partner().await;
    let product = rig.product("outbox", &config).await;
    product.sql.run(KIND).await;
    let mut yardstick = Vec::new();
    for _ in 0..=ROUNDS {
        yardstick.push(rig.yardstick("sale").await);
    }
    let yardstick = median(yardstick.split_off(1));

    println!("\noutbox: events drained a second, one drain each; the sale yardstick makes {yardstick:.0}");
    let report = |what: String, rate: f64| {
        println!("  {what:<44}{rate:>7.0}  ratio {:.2}  peak memory {}", rate / yardstick, product.peak_memory());
    };
    report(format!("{}, to warm up", events / 20), drain(&product, &received, "warm", events / 20).await);
    report(format!("{events}"), drain(&product, &received, "first", events).await);
    add_finished(&product, events * 10).await;
    report(format!("{events}, after {} finished", events * 10), drain(&product, &received, "second", events).await);
}

/// Returns its configuration, and its count of messages.
async fn start_partner() -> (String, Arc<AtomicU64>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let received = Arc::new(AtomicU64::new(0));
    let count = received.clone();
    let accept = move |_: axum::body::Bytes| async move {
        count.fetch_add(1, Ordering::Relaxed);
    };
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(accept)).into_future());
    (format!("[sms]\nkind = 'bridge'\nurl = 'http://{address}'\nsecret = 'whsec_YmVuY2htYXJr'"), received)
}

/// From the lifting of the pause until the last outcome is committed.
async fn drain(product: &Product, received: &AtomicU64, occurrence: &str, events: u64) -> f64 {
    let sql = &product.sql;
    sql.run(&format!(
        "select ops.pause_kind('bench.message', 'filling');
         select outbox.enqueue_all('bench.message', array_agg(n::bigint),
           array_agg(jsonb_build_object('phone', (13800000000 + n)::text, 'template', 'hold', 'text', repeat('字', 60))),
           null, array_agg('{occurrence}'::text))
         from generate_series(1, {events}) n"
    ))
    .await;
    received.store(0, Ordering::Relaxed);

    let started = Instant::now();
    sql.run("select ops.resume_kind('bench.message')").await;
    while received.load(Ordering::Relaxed) < events {
        assert!(started.elapsed() < Duration::from_secs(600), "the drain is stuck");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    sql.wait_until("not exists (select from outbox.event where ended_at is null)").await;
    let rate = events as f64 / started.elapsed().as_secs_f64();

    let accepted = sql.count(&format!("outbox.event where occurrence = '{occurrence}' and outcome = 'ACCEPTED'")).await;
    assert_eq!((accepted as u64, received.load(Ordering::Relaxed)), (events, events), "each is sent once");
    rate
}

async fn add_finished(product: &Product, events: u64) {
    let finished = format!(
        "with made as (
           insert into outbox.event (kind, subject_id, occurrence, partner, key, payload, status, outcome, tries,
             created_at, accepted_at, ended_at)
           select 'bench.message', n, 'old', 'sms', md5(n::text), '{{}}', 'SUCCESS', 'ACCEPTED', 1, now(), now(), now()
           from generate_series(1, {events}) n returning id
         )
         insert into outbox.attempt (event_id, at, step, result) select id, now(), 'SEND', 'ACCEPTED' from made"
    );
    product.sql.run(&finished).await;
    product.sql.run("vacuum analyze outbox.event, outbox.attempt").await;
}
