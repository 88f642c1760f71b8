//! Requirements competing for the one stock.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::desk::{DOUBLE, Desk, INN, TWIN, with};

#[tokio::test]
async fn the_last_room_goes_to_one_of_many_over_two_instances() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let other = desk.another_instance();
    desk.set_night(TWIN, 2, json!({"total": 1})).await.ok();
    let requirements = desk.several_claimed(30).await;

    let callers = [desk.owner.clone(), desk.owner.at(&other.base)];
    let wanted = requirements.iter().zip(callers.iter().cycle());
    let answers = join_all(wanted.map(|(each, caller)| each.by(caller).submit(&[TWIN.on(1, 1), TWIN.on(2, 1)]))).await;
    let count = |code| answers.iter().filter(|answer| answer.code == code).count();
    assert_eq!((count(200), count(809010)), (1, 29));
    assert_eq!(desk.held(TWIN).await, [1, 1, 0]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn plans_in_opposite_orders_never_deadlock() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let requirements = desk.several_claimed(4).await;
    let sessions = join_all((0..4).map(|_| desk.database.connect())).await;

    // In psql nothing is tried twice, so a deadlock would show as an error.
    join_all(requirements.iter().zip(&sessions).enumerate().map(async |(n, (requirement, session))| {
        let mut plan = [TWIN.on(1, 1), TWIN.on(2, 1), DOUBLE.on(2, 1), INN.on(1, 1), INN.on(3, 1)];
        if n % 2 == 1 {
            plan.reverse();
        }
        if n >= 2 {
            plan[0] = with(plan[0].clone(), json!({"protoPrice": 300 + n, "syncProtocolPrice": true}));
        }
        let subject = format!("{}, {}", desk.owner.id, requirement.id);
        for _ in 0..25 {
            session.run(&format!("select house.submit({subject}, '{}')", json!(plan))).await;
            session.run(&format!("select house.clear({subject})")).await;
        }
    }))
    .await;
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn nights_are_locked_in_one_order_whatever_the_plan_says() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let requirement = desk.claimed().await;
    let lock =
        |day| format!("select from stock.calendar where room_type_id = 1 and night = '{}' for update", desk.date(day));
    let in_order = "select array_agg(day order by stock.period(core.today() + 29 + day) desc, day)
        from generate_series(1, 3) day";
    let days: Vec<i32> = desk.sql.value(in_order).await;
    let holder = desk.database.connect().await;
    holder.run(&format!("begin; {}", lock(days[1]))).await;

    let plan = json!([TWIN.on(days[2], 1), TWIN.on(days[1], 1), TWIN.on(days[0], 1)]);
    let (session, submit) = (
        desk.database.connect().await,
        format!("select house.submit({}, {}, '{plan}')", desk.owner.id, requirement.id),
    );
    tokio::join!(session.run(&submit), async {
        desk.sql.wait_for_waiters(1).await;
        assert_eq!(desk.sql.refusal(&(lock(days[0]) + " nowait")).await.code().code(), "55P03");
        desk.sql.run(&(lock(days[2]) + " nowait")).await;
        holder.run("commit").await;
    });
}

#[tokio::test]
async fn nights_are_locked_in_that_order_whichever_join_the_planner_takes() {
    let desk = Desk::start().await;
    let (near, far) = (desk.date(1), desk.date(100));
    let lock = |night| format!("select from stock.calendar where room_type_id = 1 and night = '{night}' for update");
    let (holder, session) = (desk.database.connect().await, desk.database.connect().await);
    session.run("set search_path = holdfast_command; set holdfast.waited_ms = 'first try'").await;
    for (function, arguments) in [
        ("move_holds", format!("'assignment', null, array[(9, 1, '{near}', 1), (9, 1, '{far}', 1)]::stock.demand[]")),
        ("try_lock_nights", format!("array[(1, '{near}'), (1, '{far}')]::stock.room_night[]")),
    ] {
        // A merge join meets the near night first.
        let settings = "set enable_nestloop = off set enable_mergejoin = on set lock_timeout = '30s'";
        desk.sql.run(&format!("alter function stock.{function} {settings}")).await;
        holder.run(&format!("begin; {}", lock(&near))).await;
        let call = format!("begin; select stock.{function}({arguments}); rollback");
        tokio::join!(session.run(&call), async {
            desk.sql.wait_for_waiters(1).await;
            assert_eq!(desk.sql.refusal(&(lock(&far) + " nowait")).await.code().code(), "55P03", "{function}");
            holder.run("rollback").await;
        });
    }
}

#[tokio::test]
async fn a_closed_night_takes_no_new_hold_and_keeps_its_old_ones() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let rows = requirement.place(&[TWIN.on(1, 3), TWIN.on(2, 3)]).await;
    desk.set_night(TWIN, 1, json!({"stopSell": true})).await.ok();
    desk.set_night(TWIN, 2, json!({"releaseDays": 32})).await.ok();
    desk.set_night(TWIN, 3, json!({"releaseDays": 32})).await.ok();

    for (row, day, cause) in [(rows[0], 1, "停售"), (rows[1], 2, "保留期")] {
        assert!(requirement.move_row(row, TWIN.on(day, 4)).await.refused(809010).contains(cause));
        requirement.move_row(row, TWIN.on(day, 2)).await.ok();
    }
    requirement.place(&[TWIN.on(3, 1)]).await;
    assert_eq!(desk.held(TWIN).await, [2, 2, 1]);

    let beyond_the_calendar = desk.enter(json!({"startDate": desk.date(900)})).await;
    beyond_the_calendar.claim().await.ok();
    assert!(beyond_the_calendar.submit(&[TWIN.on(1, 1)]).await.refused(809010).contains("剩余 0 间"));
    desk.set_night(TWIN, 1, json!({"total": 1})).await.refused(809012);
    desk.set_night(TWIN, 1, json!({"total": 2})).await.ok();
}

#[tokio::test]
async fn a_stuck_calendar_row_is_100503_over_rest_and_in_psql() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "100ms").await;
    let requirement = desk.claimed().await;
    let before = desk.fingerprint().await;
    let holder = desk.database.connect().await;
    holder.run("begin; select from stock.calendar where room_type_id = 1 for update").await;

    requirement.submit(&[TWIN.on(1, 1)]).await.refused(100503);
    desk.set_night(TWIN, 1, json!({"total": 5})).await.refused(100503);
    let submit = format!("select house.submit({}, {}, '[{}]')", desk.owner.id, requirement.id, TWIN.on(1, 1));
    assert_eq!(desk.sql.refusal(&submit).await.message(), "100503 资源被占用,请稍后重试");
    assert_eq!(desk.fingerprint().await, before);
}
