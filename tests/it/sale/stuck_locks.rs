//! A busy night or campaign, and long work, hold up nobody who does not need them.

use serde_json::json;

use super::rush::hold;
use super::waiting_list::{join, wait_of};
use super::*;
use crate::support::Sql;

async fn hold_night(shop: &Shop, day: i32) -> Sql {
    let night = shop.date(day);
    hold(shop, &format!("select from stock.calendar where room_type_id = 1 and night = '{night}' for update")).await
}

fn campaign_lock(campaign: i64) -> String {
    format!("select core.lock('sale:campaign', {campaign})")
}

/// With waits of 30 s, and the sale's jobs left to the test.
async fn patient_shop() -> Shop {
    let shop = Shop::start().await;
    shop.sql.set("house.lock_wait", "30s").await;
    shop.sql.corrupt("update outbox.job set every = '1 day', due_at = now() + '1 day' where name like 'sale.%'").await;
    shop
}

async fn run_to_the_end(shop: &Shop, job: &str) {
    // It waits for the job's row, which the server may hold for a round of its own.
    let round = format!(
        "with turn as materialized (select name from outbox.job where name = '{job}' for update)
         select outbox.run_job(name, true) from turn"
    );
    for _ in 0..50 {
        if !shop.sql.value::<bool>(&round).await {
            return assert_eq!(shop.sql.count("outbox.job where failures > 0").await, 0);
        }
    }
    panic!("{job} never ends");
}

#[tokio::test]
async fn expiry_passes_over_a_busy_night_and_a_busy_campaign() {
    let mut shop = patient_shop().await;
    let mut orders = vec![shop.unpaid(shop.stay(1, 2)).await, shop.unpaid(shop.stay(2, 1)).await];
    shop.campaign = shop.open_campaign(json!({})).await;
    orders.push(shop.unpaid(shop.stay(3, 1)).await);
    let campaign = hold(&shop, &campaign_lock(shop.campaign)).await;
    shop.campaign = shop.open_campaign(json!({})).await;
    orders.push(shop.unpaid(shop.stay(4, 1)).await);
    let night = hold_night(&shop, 1).await;

    shop.sql.advance_clock("16 min").await;
    run_to_the_end(&shop, "sale.expire_orders").await;
    assert_eq!(shop.held().await, [1, 1, 1, 0, 0, 0]);
    night.run("rollback").await;
    campaign.run("rollback").await;
    run_to_the_end(&shop, "sale.expire_orders").await;
    assert_eq!(shop.sql.count("ops.sale_orders where status = 'CANCELLED'").await as usize, orders.len());
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_cancellation_waits_for_its_night_without_the_campaign() {
    let shop = patient_shop().await;
    let order = shop.unpaid(shop.stay(1, 2)).await;
    let night = hold_night(&shop, 2).await;
    let cancel = tokio::spawn(shop.settle(&order, "cancel"));
    shop.sql.wait_for_waiters(1).await;
    shop.unpaid(shop.stay(1, 1)).await;
    assert!(!cancel.is_finished());
    night.run("rollback").await;
    cancel.await.unwrap().ok();

    let order = shop.unpaid(shop.stay(2, 1)).await;
    let _night = hold_night(&shop, 2).await;
    shop.sql.set("house.lock_wait", "300ms").await;
    shop.settle(&order, "cancel").await.refused(100_503);
    assert_eq!(shop.held().await, [1, 1, 0, 0, 0, 0]);
}

#[tokio::test]
async fn a_run_of_the_waiting_lists_holds_one_campaign_and_passes_over_a_busy_one() {
    let mut shop = patient_shop().await;
    let mut waiters = Vec::new();
    for _ in 0..3 {
        shop.campaign = shop.open_campaign(json!({})).await;
        waiters.push(shop.member("ota", json!({})).await);
        join(&shop, waiters.last().unwrap(), shop.stay(1, 1)).await.ok();
        shop.set_quota("ota", 1, 1, 1).await.ok();
    }
    let _busy = hold(&shop, &campaign_lock(shop.campaign)).await;

    let run = hold(&shop, "select ops.run_job('sale.serve_waiting_lists')").await;
    assert_eq!(run.count("pg_locks where pid = pg_backend_pid() and locktype = 'advisory'").await, 1);
    run.run("commit").await;
    run_to_the_end(&shop, "sale.serve_waiting_lists").await;
    for (waiter, status) in waiters.iter().zip(["OFFERED", "OFFERED", "WAITING"]) {
        assert_eq!(wait_of(waiter).await["status"], status);
    }
}

#[tokio::test]
async fn a_large_campaign_is_shared_out_before_it_is_locked_or_a_little_at_a_time() {
    let mut shop = patient_shop().await;
    let rooms: Vec<String> = (1..=8).map(|id| id.to_string()).collect();
    shop.campaign = id(&shop
        .draft(json!({"code": "large", "roomTypeIds": rooms, "stayTo": shop.date(300)}))
        .await
        .ok()["campaignId"]);
    let quotas = async |channel| {
        let of_channel = format!("ops.sale_stock where channel = '{channel}' and campaign = 'large'");
        shop.sql.value::<i64>(&format!("select sum(quota) from {of_channel}")).await
    };

    // It has written every quota by the time that it asks for the campaign.
    shop.sql
        .run(
            "create function test.note_lock() returns trigger language plpgsql as $$ begin
               insert into test.written select count(*), exists (select from pg_locks where pid = pg_backend_pid()
                 and locktype = 'advisory' and granted
                 and classid::bigint << 32 | objid::bigint = core.lock_key('sale:campaign', min(c.campaign_id)))
               from changed c;
               return null;
             end $$;
             create table test.written (quotas bigint, is_locked boolean);
             create trigger note_lock after update on sale.channel_stock referencing new table as changed
               execute function test.note_lock()",
        )
        .await;
    let written_under_lock = "select coalesce(sum(quotas), 0)::bigint from test.written where is_locked";
    shop.revenue.post(&shop.path("/allocate"), json!({})).await.ok();
    assert_eq!(shop.sql.value::<i64>(written_under_lock).await, 0);
    assert_eq!((quotas("direct").await, quotas("ota").await), (4 * 300 * (6 + 2), 4 * 300 * (4 + 2)));

    shop.revenue.put(&format!("{ADMIN}/channels/ota"), json!({"gmvWeight": 0})).await.ok();
    shop.run_job("sale.share_out_stock").await;
    assert_eq!(shop.sql.value::<i64>(written_under_lock).await, 3600, "of 4,800");
    run_to_the_end(&shop, "sale.share_out_stock").await;
    assert_eq!((quotas("direct").await, quotas("ota").await), (4 * 300 * (10 + 4), 0));

    let idle = hold(&shop, "select ops.run_job('sale.share_out_stock')").await;
    assert_eq!(idle.count("pg_locks where pid = pg_backend_pid() and locktype = 'advisory'").await, 0);
}

#[tokio::test]
async fn a_busy_campaign_keeps_no_other_from_warming_up_or_being_shared_out() {
    let mut shop = patient_shop().await;
    let busy = shop.campaign;
    for campaign in [busy, shop.open_campaign(json!({})).await] {
        shop.campaign = campaign;
        shop.revenue.post(&shop.path("/allocate"), json!({})).await.ok();
        shop.change("", json!({"opensAt": shop.time("1 min").await})).await.ok();
    }
    let _busy = hold(&shop, &campaign_lock(busy)).await;
    run_to_the_end(&shop, "sale.warm_up").await;
    shop.set_calendar(1, 1, json!({"total": 20})).await;
    run_to_the_end(&shop, "sale.share_out_stock").await;

    let state = format!(
        "select array_agg((warmed_at is not null) || ' ' || (select sum(quota) from sale.channel_stock
           where campaign_id = c.id and night = '{}') order by id) from sale.campaign c",
        shop.date(1)
    );
    assert_eq!(shop.sql.value::<Vec<String>>(&state).await, ["false 10", "true 20"]);
}
