//! A manager's write, after something that she has not seen.

use super::*;

#[tokio::test]
async fn nothing_overrides_an_acceptance_that_was_not_seen() {
    let fleet = Fleet::start().await;
    let (hold, other) = (fleet.hold().await, fleet.crew().await);
    let seen = json!({"version": hold.read().await["version"], "reason": "改期", "notificationGeneration": 1});
    fleet.answer_by_link(&hold, "ACCEPTED").await;

    for action in ["/reassign", "/cancel", "/calls"] {
        let refusal = fleet.manager.post(&hold.path(action), with(other.body(), seen.clone())).await.refused(100003);
        assert!(refusal.contains(&format!("示例司机{}", hold.crew.number)) && refusal.contains("已接受"), "{refusal}");
    }
    let now = hold.read().await;
    assert_eq!(now["assignmentStatus"], "ACCEPTED");
    fleet.manager.post(&hold.path("/reassign"), with(other.body(), json!({"version": now["version"]}))).await.ok();
    let cancel = json!({"version": now["version"], "reason": "改期"});
    assert!(fleet.manager.post(&hold.path("/cancel"), cancel).await.refused(100003).contains("已改派"));
}

#[tokio::test]
async fn a_retry_or_an_expiry_refuses_nobody_but_a_call_does() {
    let fleet = Fleet::start().await;
    let (failed, phoned) = (fleet.tried(Manner::Refuse).await, fleet.hold().await);
    let reassignment = async |hold: &Hold| with(hold.crew.body(), json!({"version": hold.read().await["version"]}));
    let (first, second) = (reassignment(&failed).await, reassignment(&phoned).await);
    failed.retry("a").await.ok();
    phoned.record_call(None).await.ok();
    fleet.sql.advance_clock("91 days").await;

    let manager = fleet.sign_in("fleet", crate::support::PASSWORD).await;
    manager.post(&failed.path("/reassign"), first).await.ok();
    assert!(manager.post(&phoned.path("/reassign"), second).await.refused(100003).contains("电话记录"));
}

#[tokio::test]
async fn a_driver_or_a_vehicle_is_checked_field_by_field() {
    let fleet = Fleet::start().await;
    let (crew, admin) = (fleet.crew().await, fleet.user("admin").await);
    for (list, id, theirs, clashing, unrelated) in [
        (
            "drivers",
            crew.driver,
            json!({"phone": "19900000001"}),
            json!({"phone": crew.phone()}),
            json!({"name": "甲"}),
        ),
        ("vehicles", crew.vehicle, json!({"active": false}), json!({"active": true}), json!({"seats": 9})),
    ] {
        let (list, path) = (format!("/admin/fleet/{list}"), format!("/admin/fleet/{list}/{id}"));
        let seen = json!({"version": fleet.manager.get(&list).await.ok()["records"][0]["version"]});
        admin.put(&path, theirs.clone()).await.ok();
        fleet.manager.put(&path, with(clashing, seen.clone())).await.refused(100003);
        fleet.manager.put(&path, with(unrelated.clone(), seen)).await.ok();
        assert_has(&fleet.manager.get(&list).await.ok()["records"][0], with(theirs, unrelated));
    }
}

#[tokio::test]
async fn an_anomaly_is_not_taken_from_an_owner_who_was_not_seen() {
    let fleet = Fleet::start().await;
    fleet.sql.set("outbox.retry_budget", "0").await;
    fleet.tried(Manner::Refuse).await;
    let anomaly = fleet.open_anomalies().await.remove(0);
    let assign = format!("/v3/admin/ops/anomalies/{}/assign", id(&anomaly["anomalyId"]));
    fleet.user("admin").await.post(&assign, json!({"version": anomaly["version"]})).await.ok();
    assert!(
        fleet.manager.post(&assign, json!({"version": anomaly["version"]})).await.refused(100003).contains("负责人")
    );
}
