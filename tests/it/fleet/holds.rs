use futures_util::future::join_all;

use super::*;

#[tokio::test]
async fn a_driver_or_vehicle_is_never_held_twice_for_a_day() {
    let fleet = Fleet::start().await;
    let (hold, other) = (fleet.hold().await, fleet.crew().await);
    let ask = |crew: Crew, from, to| fleet.manager.post(HOLD, crew.trip(from, to));

    let message = ask(Crew { vehicle: other.vehicle, ..hold.crew }, 3, 5).await.refused(811001);
    assert!(message.contains("示例司机") && message.contains("2090-10-01"), "{message}");
    ask(Crew { driver: other.driver, ..hold.crew }, 3, 3).await.refused(811002);
    ask(hold.crew, 4, 5).await.ok();

    let rival = Hold::of(&fleet.manager, other, ask(other, 2, 2).await.ok());
    fleet.manager.post(&rival.path("/reassign"), hold.crew.body()).await.refused(811001);
    hold.record_call(Some("ACCEPTED")).await.ok();
    ask(hold.crew, 1, 1).await.refused(811001);
    hold.cancel().await.ok();
    assert_eq!(rival.reassign(hold.crew).await.generation, 2);
    ask(other, 2, 2).await.ok();
    fleet.sql.assert_invariants().await;
}

#[tokio::test]
async fn of_twenty_holds_over_two_instances_one_wins() {
    let fleet = Fleet::start().await;
    fleet.sql.set("house.lock_wait", "30s").await;
    let (second, crew) = (fleet.another_instance(), fleet.crew().await);
    let callers = [fleet.manager.clone(), fleet.manager.at(&second.base)];
    let answers = join_all((0..20).map(|n| callers[n % 2].post(HOLD, crew.trip(1 + n as u32 % 5, 9)))).await;

    let count = |code| answers.iter().filter(|answer| answer.code == code).count();
    assert_eq!((count(200), count(811001)), (1, 19), "{answers:?}");
    assert_eq!(fleet.sql.count("outbox.event where kind = 'fleet.hold_notice'").await, 1);
}

#[tokio::test]
async fn the_constraints_hold_when_the_commands_are_bypassed() {
    let fleet = Fleet::start().await;
    let (first, second) = (fleet.hold().await, fleet.hold().await);
    let change = |set: &str| format!("update fleet.assignment_group set {set} where id = {}", second.id);
    assert!(fleet.sql.refusal(&change("note = ''")).await.hint().unwrap().contains("fleet.reassign"));

    fleet.sql.run("set session_replication_role = replica").await;
    for (what, taken) in [("driver", first.crew.driver), ("vehicle", first.crew.vehicle)] {
        let (constraint, steal) = (format!("{what}_is_held_once"), change(&format!("{what}_id = {taken}")));
        assert_eq!(fleet.sql.refusal(&steal).await.constraint(), Some(constraint.as_str()));
        fleet.sql.run(&format!("alter table fleet.assignment_group drop constraint {constraint}; {steal}")).await;
        assert_eq!(fleet.sql.count(&format!("ops.check_invariants() where invariant = '{constraint}'")).await, 1);
    }
}

#[tokio::test]
async fn the_check_finds_a_stale_notice_that_could_be_sent() {
    let fleet = Fleet::start().await;
    fleet.pause().await;
    fleet.hold().await;
    fleet.sql.corrupt("update fleet.assignment_group set generation = 2").await;
    assert_eq!(
        fleet.sql.rows("select invariant from ops.check_invariants() order by 1").await,
        [json!({"invariant": "hold_has_its_notice"}), json!({"invariant": "stale_notice_is_withdrawn"})]
    );
}

#[tokio::test]
async fn a_hold_that_makes_no_sense_is_refused_and_writes_nothing() {
    let fleet = Fleet::start().await;
    let crew = fleet.crew().await;
    let before = fleet.fingerprint().await;
    let ask = |fields| fleet.manager.post(HOLD, with(crew.trip(2, 3), fields));

    ask(json!({"to": "2090-10-01"})).await.refused_for("to");
    ask(json!({"to": "2092-10-01"})).await.refused_for("366");
    ask(json!({"from": "2020-01-01", "to": "2020-01-02"})).await.refused_for("to");
    ask(json!({"expiresAt": "2020-01-01T00:00:00Z"})).await.refused_for("expiresAt");
    for field in ["driverId", "vehicleId", "orderId"] {
        assert!(ask(json!({field: 404})).await.refused(100001).contains(field));
    }
    let missing = Hold { id: 404, generation: 1, crew, caller: fleet.manager.clone() };
    missing.cancel().await.refused(100001);
    fleet.manager.post(&missing.path("/reassign"), crew.body()).await.refused(100001);
    fleet.manager.post(&missing.path("/cancel"), json!({"reason": " "})).await.refused_for("reason");
    assert_eq!(fleet.fingerprint().await, before);
}

#[tokio::test]
async fn a_cancelled_stale_or_expired_notice_is_never_sent() {
    let fleet = Fleet::start().await;
    let refused = fleet.tried(Manner::Refuse).await;
    fleet.pause().await;
    let (cancelled, stale) = (fleet.hold().await, fleet.hold().await);
    let soon: String = fleet.sql.value("select to_json(core.now() + '1 hour') #>> '{}'").await;
    let expired = hold(&fleet.manager, json!({"expiresAt": soon})).await;

    refused.cancel().await.ok();
    cancelled.cancel().await.ok();
    let fresh = stale.reassign(fleet.crew().await).await;
    fleet.sql.advance_clock("5 hours").await;
    fleet.resume().await;
    fleet.let_the_worker_catch_up().await;

    let calls = [&refused, &cancelled, &stale, &expired, &fresh].map(|hold| fleet.calls_to(hold).len());
    assert_eq!(calls, [1, 0, 0, 0, 1]);
    for hold in [&refused, &cancelled, &expired] {
        assert_state(&hold.status().await, "SUCCESS", "INVALIDATED");
    }
    cancelled.cancel().await.refused(100003);
    fleet.manager.post(&cancelled.path("/reassign"), cancelled.crew.body()).await.refused(100003);
    fleet.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_unanswered_hold_expires_and_frees_its_crew() {
    let fleet = Fleet::start().await;
    fleet.sql.set("fleet.hold_lifetime", "2h").await;
    let (unanswered, accepted) = (fleet.tried(Manner::Accept).await, fleet.hold().await);
    accepted.record_call(Some("ACCEPTED")).await.ok();

    fleet.sql.advance_clock("119 minutes").await;
    assert_eq!(unanswered.status().await["assignmentStatus"], "HOLDING");
    fleet.sql.advance_clock("1 minute").await;
    assert_has(&unanswered.status().await, json!({"assignmentStatus": "EXPIRED", "deliveryStatus": "SENT"}));
    fleet.sql.wait_until("exists (select from core.audit where op_type = 'EXPIRE_HOLD')").await;

    assert_eq!(accepted.read().await["assignmentStatus"], "ACCEPTED");
    unanswered.record_call(Some("ACCEPTED")).await.refused(811008);
    fleet.manager.post(HOLD, unanswered.crew.trip(1, 1)).await.ok();
    let again = unanswered.reassign(fleet.crew().await).await;
    assert_eq!(again.read().await["assignmentStatus"], "HOLDING");
}

#[tokio::test]
async fn the_list_shows_what_waits_for_the_manager() {
    let fleet = Fleet::start().await;
    let entry = fleet.user("entry").await;
    let order = json!({"orderNo": "T-车", "startDate": "2090-10-01", "nights": [{"city": "丽江", "roomCount": 1}]});
    let order_id = entry.post("/v3/admin/order/orders", order).await.ok()["orderId"].take();
    let offered = fleet.manager.get("/admin/fleet/orders?keyword=车").await.ok();
    assert_has(&offered["records"][0], json!({"orderId": order_id, "from": "2090-10-01", "to": "2090-10-02"}));

    let (sent, failed) = (fleet.tried(Manner::Accept).await, fleet.tried(Manner::Refuse).await);
    let ordered = hold(&fleet.manager, json!({"orderId": order_id, "to": "2090-10-09"})).await;
    ordered.record_call(Some("ACCEPTED")).await.ok();
    let listed = async |query: &str| -> Vec<i64> {
        let page = fleet.manager.get(&format!("/admin/fleet/assignments?{query}")).await.ok();
        page["records"].as_array().unwrap().iter().map(|hold| id(&hold["assignmentGroupId"])).collect()
    };
    assert_eq!(listed("").await, [sent.id, failed.id, ordered.id]);
    assert_eq!(listed("needsAttention=true").await, [failed.id]);
    assert_eq!(listed("from=2090-10-04&to=2090-10-04").await, [ordered.id]);
    assert_eq!(listed("assignmentStatus=HOLDING&pageSize=1").await, [sent.id]);
    assert_eq!(listed("keyword=t-车").await, [ordered.id]);

    entry.post(&format!("/v3/admin/order/orders/{}/cancel", id(&order_id)), json!({"reason": "改期"})).await.ok();
    assert_eq!(listed("needsAttention=true").await, [failed.id, ordered.id]);
    assert_has(&ordered.read().await, json!({"orderNo": "T-车", "orderCancelled": true}));
    fleet.manager.post(HOLD, with(sent.crew.trip(20, 21), json!({"orderId": order_id}))).await.refused(100003);

    let history = fleet.manager.get(&ordered.path("/history")).await.ok();
    assert_has(&history["records"][0], json!({"opType": "PHONE_DRIVER", "outcome": "ACCEPTED", "actorName": "车务"}));
    assert_has(
        &history["records"][1],
        json!({"opType": "HOLD_DRIVER", "plate": format!("云P{}", ordered.crew.number)}),
    );
    assert_eq!(fleet.sql.count("ops.driver_holds where needs_attention").await, 2);
}
