//! What an import holds while it works, and what it counts as waiting.

use serde_json::json;

use super::files::*;
use crate::support::Sql;
use crate::support::desk::{Desk, INN, TWIN};

async fn hold(desk: &Desk, lock: &str) -> Sql {
    let holder = desk.database.connect().await;
    holder.run(&format!("begin; {lock}")).await;
    holder
}

fn night(desk: &Desk, day: i32) -> String {
    format!("select from stock.calendar where room_type_id = 1 and night = '{}' for update", desk.date(day))
}

/// Each hotel's twin rooms at a contract price, from day 1 to `last_day`.
fn prices(desk: &Desk, last_day: i32, hotels: &[(&str, i32)]) -> String {
    let (from, to) = (desk.date(1), desk.date(last_day));
    let rows: String = hotels.iter().map(|(hotel, price)| format!("\n{hotel},,标间,{from},{to},,{price},")).collect();
    format!("{RATE_HEADER}{rows}")
}

#[tokio::test]
async fn an_imports_own_work_is_not_waiting() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "2s").await;
    desk.sql
        .run(
            "create function test.dawdle() returns trigger language plpgsql
               as $$ begin perform pg_sleep(2.1); return null; end $$;
             create trigger dawdle after insert on core.audit for each row
               when (new.op_type in ('IMPORT_ORDER', 'IMPORT_CALENDAR')) execute function test.dawdle()",
        )
        .await;
    let orders = format!(
        "订单号,入住日期,晚数,城市,间数,房务,酒店,房型,扣库存\nA-1,{},1,丽江,2,房务一,云杉酒店,标间,是",
        desk.date(1)
    );
    for (path, file) in [(ORDERS, orders), (RATES, prices(&desk, 1, &[("云杉酒店", 999)]))] {
        let holder = hold(&desk, &night(&desk, 1)).await;
        let import = tokio::spawn(upload_as(&desk.admin, path, "表", file.as_bytes()));
        desk.sql.wait_for_waiters(1).await;
        holder.run("rollback").await;
        import.await.unwrap().ok();
    }
    assert_eq!(desk.held(TWIN).await, [2, 0, 0]);
}

#[tokio::test]
async fn waits_add_up_within_a_command_and_start_afresh_with_the_next() {
    let desk = Desk::start().await;
    let left = "create function test.left_after(p_waits text[]) returns integer language plpgsql as $$
        begin
          perform core.begin_command(0, 'stock.set_calendar'), pg_sleep(0.05);
          perform core.count_wait(clock_timestamp() - wait::interval) from unnest(p_waits) wait;
          return core.wait_left_ms();
        end $$";
    desk.sql.run(left).await;
    let left: Vec<i32> = desk.sql.value("select array[test.left_after('{1s,1s}'), test.left_after('{}')]").await;
    assert!(left[0] <= 1000 && left[1] == 3000, "{left:?}");

    let (holder, waiter) = (hold(&desk, &night(&desk, 1)).await, desk.database.connect().await);
    desk.sql.set("house.lock_wait", "30s").await;
    let wait =
        format!("select core.wait_left_ms() from stock.lock_nights(array[(1, '{}')::stock.room_night])", desk.date(1));
    let (left, ()) = tokio::join!(waiter.value::<i32>(&wait), async {
        desk.sql.wait_for_waiters(1).await;
        holder.run("rollback").await;
    });
    assert!(left <= 29_750, "{left}");
}

#[tokio::test]
async fn a_repricing_holds_only_the_hotels_that_it_changes_and_takes_the_nearest_nights_last() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let file = prices(&desk, 200, &[("云杉酒店", 999), ("雪松客栈", 260)]);
    let hotel = hold(&desk, "select stock.lock_hotels('{1}')").await;
    assert_eq!(preview(&desk.owner, RATES, &file).await["changed"], 1);
    hotel.run("rollback").await;

    let holder = hold(&desk, &night(&desk, 100)).await;
    let import = tokio::spawn(upload_as(&desk.owner, RATES, "表", file.as_bytes()));
    desk.sql.wait_for_waiters(1).await;
    assert_eq!(desk.sql.refusal(&(night(&desk, 200) + " nowait")).await.code().code(), "55P03");
    desk.claimed().await.submit(&[TWIN.on(1, 1)]).await.ok();
    desk.set_night(INN, 1, json!({"total": 11})).await.ok();
    assert!(!import.is_finished());
    holder.run("rollback").await;
    assert_eq!(import.await.unwrap().ok()["totals"]["changedNights"], 200);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_edit_between_an_imports_comparing_and_its_locking_is_kept() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let edit = format!("select stock.set_calendar(0, 1, '{0}', '{0}', p_total => 77)", desk.date(1));
    let editor = hold(&desk, &edit).await;
    let import = tokio::spawn(upload_as(&desk.owner, RATES, "表", prices(&desk, 1, &[("云杉酒店", 999)]).as_bytes()));
    desk.sql.wait_for_waiters(1).await;
    editor.run("commit").await;
    import.await.unwrap().ok();
    let night = &desk.calendar(TWIN).await[0];
    assert_eq!((night["total"].as_i64(), night["protoPrice"].as_f64()), (Some(77), Some(999.0)));
}
