//! Sign-in codes cost money, so no client can spend them all.

use serde_json::json;

use super::from;
use crate::support::partner::Partner;
use crate::support::{Answer, App};

async fn with_sms() -> (App, Partner) {
    let partner = Partner::start();
    let app = App::with_config(&partner.config_for(&["sms"], 30_000)).await;
    app.sql.run("select sale.create_channel(0, 'direct', '官网', 1, true)").await;
    (app, partner)
}

async fn ask(app: &App, address: &str, phone: &str) -> Answer {
    from(app, address).post("/v3/sale/auth/code", json!({"phone": phone})).await
}

#[tokio::test]
async fn one_client_gets_twenty_codes_and_only_to_the_mainland() {
    let (app, _partner) = with_sms().await;
    for n in 0..20 {
        ask(&app, "192.0.2.1", &format!("136000000{n:02}")).await.ok();
    }
    ask(&app, "192.0.2.1", "13600000099").await.refused(429);
    ask(&app, "192.0.2.2", "13600000099").await.ok();

    ask(&app, "192.0.2.2", "+85290000001").await.refused_for("phone");
    app.sql.run("select sale.save_member(0, '+85290000001')").await;
    ask(&app, "192.0.2.2", "+85290000001").await.ok();
    app.sql.set("sale.code_countries", "+86, +852").await;
    ask(&app, "192.0.2.2", "+85290000002").await.ok();
}

#[tokio::test]
async fn the_daily_budget_raises_an_alert_and_keeps_a_share_for_members() {
    let (app, _partner) = with_sms().await;
    app.sql.set("sale.codes_per_day", "5").await;
    app.sql.run("select sale.save_member(0, '1370000000' || n) from generate_series(1, 2) n").await;
    let spent = "outbox.anomaly where type = 'SALE_CODES_SPENT' and resolved_at is null";
    for n in 1..=4 {
        assert_eq!(app.sql.count(spent).await, 0);
        ask(&app, &format!("192.0.2.{n}"), &format!("1360000000{n}")).await.ok();
    }
    assert_eq!(app.sql.count(spent).await, 1);
    ask(&app, "192.0.2.5", "13600000005").await.refused(429);
    ask(&app, "192.0.2.5", "13700000001").await.ok();
    ask(&app, "192.0.2.5", "13700000002").await.refused(429);
    app.sql.advance_clock("25 hours").await;
    ask(&app, "192.0.2.5", "13600000005").await.ok();
}
