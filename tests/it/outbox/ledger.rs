//! The anomaly ledger over REST.

use serde_json::json;

use super::{Outbox, assert_state};
use crate::support::partner::{Manner, Service};

const LEDGER: &str = "/v3/admin/ops/anomalies";

#[tokio::test]
async fn each_role_sees_owns_and_settles_its_own_anomalies() {
    let (outbox, partner) = Outbox::start().await;
    let app = &outbox.app;
    let (admin, fleet, finance) = (app.user("admin").await, app.user("fleet").await, app.user("finance").await);
    partner.next(Service::Messages, [Manner::Fail]);
    partner.next(Service::Reservations, [Manner::Fail]);
    let (message, reservation) = (outbox.message(1).await, outbox.reserve(2, "sim", 1).await);
    app.sql.wait_until("(select count(*) from ops.anomalies) = 2").await;

    let all = admin.get(LEDGER).await.ok();
    assert_eq!((&all["total"], &all["records"][0]["eventId"]), (&json!(2), &json!(reservation.to_string())));
    assert_eq!(
        admin.get(&format!("{LEDGER}?severity=WARNING&type=OUTCOME_UNKNOWN&tier=REPLAY")).await.ok()["total"],
        1
    );
    admin.get(&format!("{LEDGER}?status=SHUT")).await.refused_for("status");
    admin.get(&format!("{LEDGER}/999")).await.refused(100001);
    assert_eq!(finance.get(LEDGER).await.ok(), json!({"records": [], "total": 0}));
    let path = format!("{LEDGER}/{}", fleet.get(LEDGER).await.ok()["records"][0]["anomalyId"].as_str().unwrap());
    let (assign, settle) = (format!("{path}/assign"), format!("{path}/settle"));
    finance.get(&path).await.refused(403);
    finance.post(&settle, json!({"outcome": "ACCEPTED", "reason": "试"})).await.refused(403);

    admin.post(&assign, json!({"ownerId": finance.id})).await.refused_for("ownerId");
    fleet.post(&assign, json!({})).await.ok();
    let read = fleet.get(&path).await.ok();
    assert_eq!((&read["ownerName"], &read["outcomes"]), (&json!("车务"), &json!(["ACCEPTED", "RETRY", "REFUSED"])));
    assert_eq!(read["attempts"][0]["note"], "HTTP 500 simulated fault");

    fleet.post(&settle, json!({"outcome": "MAYBE", "reason": "试"})).await.refused_for("outcome");
    fleet.post(&settle, json!({"outcome": "ACCEPTED", "reason": " "})).await.refused_for("reason");
    let word = json!({"outcome": "ACCEPTED", "reason": "已电话通知", "reference": "R1"});
    app.sql.set("house.lock_wait", "30s").await;
    let answers = tokio::join!(fleet.post(&settle, word.clone()), admin.post(&settle, word));
    assert_eq!(answers.0.code + answers.1.code, 200 + 100003, "one of the two wins");
    assert_state(&outbox.event(message).await, "SUCCESS", "ACCEPTED");
    assert_eq!(outbox.heard(message).await, ["UNKNOWN", "ACCEPTED"]);
    let settled = &fleet.get(&format!("{LEDGER}?status=RESOLVED")).await.ok()["records"][0];
    assert_eq!((&settled["resolution"], &settled["resolutionReason"]), (&json!("ACCEPTED"), &json!("已电话通知")));
    assert_eq!(app.sql.count("core.audit where op_type = 'SETTLE_ANOMALY'").await, 1);

    outbox.settle(reservation, "REFUSED").await;
    assert_eq!(outbox.heard(reservation).await, ["UNKNOWN", "REFUSED"]);
    app.sql.assert_invariants().await;
}

#[tokio::test]
async fn nobody_settles_an_event_while_its_partner_is_being_called() {
    let (outbox, partner) = Outbox::start().await;
    partner.next(Service::Reservations, [Manner::Drop, Manner::Hold]);
    outbox.hurry().await;
    outbox.reserve(1, "sim", 1).await;
    partner.wait_for_calls(Service::Reservations, 2).await;
    let word = json!({"outcome": "REFUSED", "reason": "酒店说没有"});
    outbox.app.user("admin").await.post(&format!("{LEDGER}/1/settle"), word).await.refused(100503);

    let psql = outbox.app.database.connect().await;
    assert!(
        psql.refusal("update outbox.event set status = 'PENDING'").await.hint().unwrap().contains("settle_anomaly")
    );
}
