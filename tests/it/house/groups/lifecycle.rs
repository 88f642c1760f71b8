//! Groups, and handing over a coordinator's work.

use futures_util::future::{FutureExt, join_all};
use serde_json::{Value, json};

use crate::house::orders::finalize::five_codes;
use crate::house::support::{Group, O, fields_of, hand_over, nights, open_tasks, pick, reason};
use crate::support::desk::{Desk, INN, TWIN, with};
use crate::support::id;

#[tokio::test]
async fn a_members_codes_follow_its_group_from_missing_to_disbanded() {
    let desk = Desk::start().await;
    let (member, groups) = (desk.enter(json!({"departureCode": "D1"})).await, format!("{O}/groups"));
    let refused = async |code| assert_eq!(five_codes(&member, 0).await, [code, code, 808120, code, code]);
    let pool = async |list| desk.owner.get(&format!("{O}/{list}?scope=pool")).await.ok()["total"].take();
    refused(589553).await;

    let body = json!({"departureCode": "D1", "startDate": desk.date(1)});
    let group_id = id(&desk.entry.post(&groups, body.clone()).await.ok()["groupId"]);
    let group = Group { id: group_id, code: "D1".into(), members: vec![] };
    desk.entry.post(&groups, body.clone()).await.refused(809040);
    refused(589552).await;
    group.post(&desk.owner, "/claim", Value::Null).await.refused(589552);

    group.post(&desk.entry, "/form", Value::Null).await.ok();
    group.post(&desk.entry, "/form", Value::Null).await.refused(809041);
    refused(808116).await;
    member.claim().await.refused(809002);
    assert_eq!((pool("groups").await, pool("hotel-requirements").await), (json!(1), json!(0)));

    group.post(&desk.colleague, "/claim", Value::Null).await.ok();
    assert!(group.post(&desk.owner, "/claim", Value::Null).await.refused(809001).contains("房务二"));
    refused(808110).await;
    group.plan(&desk.owner, TWIN, 1..=1).await.refused(808110);
    group.post(&desk.owner, "/transfer", json!({"toUserId": desk.owner.id})).await.refused(808010);
    group.post(&desk.colleague, "/transfer", json!({"toUserId": desk.owner.id})).await.ok();
    member.book(TWIN).await;
    member.transfer(desk.colleague.id, None).await.refused(808001);
    member.release().await.refused(809002);
    assert_eq!(fields_of(&member.read().await, "status claimerName"), json!(["PENDING", "房务一"]));
    member.finalize().await.ok();

    group.post(&desk.entry, "/disband", reason()).await.ok();
    refused(589553).await;
    group.post(&desk.owner, "/claim", Value::Null).await.refused(100003);
    assert_eq!(desk.held(TWIN).await, [0, 0, 0]);
    desk.entry.post(&groups, body).await.ok();
    Group::create(&desk, 0).await.post(&desk.entry, "/form", Value::Null).await.refused(809042);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_plan_gives_each_order_its_own_rooms_or_gives_nobody_any() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 2).await;
    let late = json!({"departureCode": group.code, "startDate": desk.date(2), "nights": nights(&["丽江", "大理"], 7)});
    let (late, before) = (desk.enter(late).await, desk.fingerprint().await);
    assert!(group.plan(&desk.owner, TWIN, 1..=3).await.refused(809010).contains("需要 11 间,剩余 10 间"));
    group.plan(&desk.owner, TWIN, 4..=4).await.refused(809047);
    let mismatch = json!({"items": [with(TWIN.on(1, 1), json!({"hotelId": 404}))]});
    group.post(&desk.owner, "/assignments", mismatch).await.refused(808112);
    assert_eq!(desk.fingerprint().await, before);

    let only = |item, members: &[i64]| with(item, json!({"requirementIds": members}));
    let stranger = json!({"items": [only(TWIN.on(1, 1), &[late.id, desk.claimed().await.id])]});
    group.post(&desk.owner, "/assignments", stranger).await.refused(809045);
    let early = [group.members[0].id, group.members[1].id];
    let items = [TWIN.on(1, 1), only(TWIN.on(2, 1), &early), only(INN.on(2, 1), &[late.id]), TWIN.on(3, 1)];
    let planned = group.post(&desk.owner, "/assignments", json!({"items": items})).await.ok();
    assert_eq!(planned, json!({"orderCount": 3, "rowCount": 7, "skippedOrderNos": []}));
    assert_eq!((desk.held(TWIN).await, desk.held(INN).await), (vec![4, 4, 4], vec![0, 7, 0]));
    assert_eq!(late.rows_of("dayNumber stayDate").await, json!([[1, desk.date(2)]]));

    let inquiry = group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    assert_eq!(pick(&inquiry["stays"], "nights roomCount"), json!([[3, 4]]));
    late.reply(&inquiry, json!({"reply": "PARTIAL", "roomCount": 3})).await.ok();
    assert_eq!(group.post(&desk.owner, "/confirm", json!({"dayNumber": 1})).await.ok()["confirmedCount"], 2);
    assert_eq!(desk.held(TWIN).await, [3, 4, 4]);
    group.post(&desk.owner, "/finalize", Value::Null).await.refused(809020);
    let read = desk.owner.get(&group.path("")).await.ok();
    assert_eq!(
        pick(&read["nights"], "city roomCount confirmedCount inquiringCount"),
        json!([["丽江", 4, 3, 0], ["丽江", 11, 0, 11], ["丽江/大理", 11, 0, 4]])
    );
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn orders_join_late_drop_out_and_move_with_the_group() {
    let desk = Desk::start().await;
    let (group, unclaimed) = (Group::claimed(&desk, 1).await, Group::create(&desk, 1).await);
    let joiner = desk.pooled().await.by(&desk.colleague);
    joiner.claim().await.ok();
    joiner.book(INN).await;
    let join = |group: &Group| joiner.by(&desk.entry).on_order("/join-group", json!({"departureCode": group.code}));
    let leave = || joiner.by(&desk.entry).on_order("/leave-group", Value::Null);
    let state = async || fields_of(&joiner.current().await.read().await, "status claimerName departureCode");

    leave().await.refused(809045);
    join(&unclaimed).await.refused(809046);
    join(&group).await.ok();
    join(&unclaimed).await.refused(809044);
    assert_eq!(state().await, json!(["PENDING", "房务一", group.code]));

    let (later, before) = (json!({"startDate": desk.date(2)}), desk.fingerprint().await);
    let preview = group.post(&desk.entry, "/revise?preview=true", later.clone()).await.ok();
    assert_eq!(desk.fingerprint().await, before);
    let revised = group.post(&desk.entry, "/revise", later).await.ok();
    assert_eq!(fields_of(&revised, "kept lost"), fields_of(&preview, "kept lost"));
    assert_eq!(pick(&preview["lost"], "stayDate"), json!([[desk.date(1)]]));
    group
        .post(&desk.entry, "/revise", json!({"startDate": desk.date(2), "cities": ["丽江", "", "大理", "大理"]}))
        .await
        .ok();
    let route = pick(&group.members[0].current().await.read().await["nights"], "city roomCount");
    assert_eq!(route, json!([["丽江", 2], ["", 0], ["大理", 2], ["大理", 2]]));

    leave().await.ok();
    assert_eq!(state().await, json!(["PROCESSING", "房务一", null]));
    unclaimed.members[0].by(&desk.entry).on_order("/leave-group", Value::Null).await.ok();
    unclaimed.members[0].claim().await.ok();

    let (entry, route) = (desk.entry.id, nights(&["丽江"], 1));
    let fill = format!("select house.create_order({entry}, 'F' || n, '2090-01-01', '{route}', null, 'BIG')");
    desk.sql.run(&format!("{fill} from generate_series(1, 200) n")).await;
    joiner.by(&desk.entry).on_order("/join-group", json!({"departureCode": "BIG"})).await.refused(809043);
    desk.sql.assert_invariants().await;
}

/// Two groups want the same nights in opposite orders, while their orders are written singly and change groups.
#[tokio::test]
async fn group_and_single_writers_never_deadlock() {
    let desk = Desk::start().await;
    // Long enough that only a deadlock can end a wait.
    desk.sql.set("house.lock_wait", "30s").await;
    for room in [TWIN, INN] {
        desk.admin
            .put(&room.calendar_path(), json!({"from": desk.date(1), "to": desk.date(3), "total": 999}))
            .await
            .ok();
    }
    let groups = [Group::claimed(&desk, 4).await, Group::claimed(&desk, 4).await];
    let (owner, entry) = (&desk.owner, &desk.entry);

    for round in 0..8 {
        let mut requests = Vec::new();
        for (n, group) in groups.iter().enumerate() {
            let (first, second) = if (n + round) % 2 == 0 { (TWIN, INN) } else { (INN, TWIN) };
            let items = json!({"items": [first.on(3, 1), second.on(2, 1), first.on(1, 1)]});
            requests.extend([
                group.post(owner, "/assignments", items).boxed(),
                group.post(owner, "/confirm", Value::Null).boxed(),
                owner.delete(&group.path("/assignments")).boxed(),
                group.post(entry, "/revise", json!({"startDate": desk.date(1)})).boxed(),
            ]);
            for member in &group.members {
                let member = member.current().await;
                requests.push(member.submit(&[second.on(1, 1), first.on(3, 1)]).boxed());
                requests.push(member.by(entry).revise(&desk.date(1), &["丽江"; 3]).boxed());
            }
            let (mover, other) = (group.members[round % 4].by(entry), json!({"departureCode": groups[1 - n].code}));
            let changes_group = async move {
                mover.on_order("/leave-group", Value::Null).await.ok();
                mover.on_order("/join-group", other).await
            };
            requests.push(changes_group.boxed());
        }
        requests.push(hand_over(&desk, owner, &desk.colleague).boxed());
        fastrand::Rng::with_seed(round as u64).shuffle(&mut requests);

        let codes: Vec<i64> = join_all(requests).await.iter().map(|answer| answer.code).collect();
        assert!(
            codes.iter().all(|code| [200, 808110, 808113, 809042, 809047, 809048].contains(code)),
            "round {round}: {codes:?}"
        );
        hand_over(&desk, &desk.colleague, owner).await.ok();
    }
    // The server tries again after a first refusal, so a deadlock could hide behind a success.
    let metrics = crate::support::HTTP.get(format!("{}/metrics", desk.server.base)).send().await.unwrap();
    assert!(metrics.text().await.unwrap().contains("holdfast_lock_waits_total"), "nothing ever had to wait");
    assert!(!desk.server.log().contains("deadlock"));
    desk.sql.assert_invariants().await;
}

/// The order that makes a deadlock impossible: a group that waits for its first order holds none of the later ones.
#[tokio::test]
async fn a_group_takes_its_members_locks_in_order() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let group = Group::claimed(&desk, 3).await;
    let holder = desk.hold_lock(&group.members[1]).await;
    let plan = tokio::spawn(group.plan(&desk.owner, TWIN, 1..=3));
    desk.sql.wait_until("exists (select from ops.locks where state = 'waiting')").await;

    group.members[2].submit(&[TWIN.on(1, 1)]).await.ok();
    holder.run(&format!("select house.clear({}, {}); commit", desk.owner.id, group.members[2].id)).await;
    plan.await.unwrap().ok();
    assert_eq!(desk.held(TWIN).await, [6, 6, 6]);
}

#[tokio::test]
async fn a_hand_over_moves_all_that_is_unfinished_and_counts_as_no_transfer() {
    let desk = Desk::start().await;
    let (open, released, group) = (desk.claimed().await, desk.claimed().await, Group::claimed(&desk, 2).await);
    let (cancelled, settled) = (desk.claimed().await, desk.claimed().await);
    for requirement in [&released, &cancelled] {
        requirement.place(&[TWIN.on(1, 1)]).await;
        requirement.ask(TWIN).await.ok();
    }
    released.release().await.ok();
    for requirement in [&cancelled, &settled] {
        requirement.by(&desk.entry).cancel_order().await.ok();
    }

    let terse = json!({"fromUserId": desk.owner.id, "toUserId": desk.colleague.id, "reason": "病假"});
    desk.admin.post(&format!("{O}/hand-overs"), terse).await.refused(808016);
    hand_over(&desk, &desk.owner, &desk.entry).await.refused(808011);
    hand_over(&desk, &desk.owner, &desk.owner).await.refused(808014);
    let handed = hand_over(&desk, &desk.owner, &desk.colleague).await.ok();
    assert_eq!(handed, json!({"requirementCount": 2, "groupCount": 1, "remaining": 0}));

    for requirement in [&open, &cancelled, &group.members[1]] {
        assert_eq!(fields_of(&requirement.read().await, "claimerName transferCount"), json!(["房务二", 0]));
    }
    assert_eq!(settled.read().await["claimerName"], "房务一");
    assert_eq!(pick(&open_tasks(&released).await, "ownerName"), json!([["房务二"]]));
    assert_eq!(desk.owner.get(&format!("{O}/todos")).await.ok()["total"], 0);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_hand_over_too_large_for_one_call_says_what_is_left() {
    let desk = Desk::start().await;
    let (entry, owner, route) = (desk.entry.id, desk.owner.id, nights(&["丽江"], 1));
    let order = format!("house.create_order({entry}, 'H' || n, '2090-01-01', '{route}') ->> 'requirementId'");
    desk.sql.run("drop function test.insist_on_lock, test.note_new_requirement cascade").await;
    desk.sql.run(&format!("select house.claim({owner}, ({order})::bigint) from generate_series(1, 503) n")).await;
    for expected in [json!([500, 3]), json!([3, 0])] {
        let handed = hand_over(&desk, &desk.owner, &desk.colleague).await.ok();
        assert_eq!(fields_of(&handed, "requirementCount remaining"), expected);
    }
}
