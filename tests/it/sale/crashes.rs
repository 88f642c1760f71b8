//! The server is killed at each step of an order, with the partner having acted and its reply not yet heard.

use serde_json::json;

use super::*;
use crate::support::partner::{Manner, Service};

async fn restart(shop: &mut Shop) {
    shop.app.server.kill();
    shop.partner.release();
    shop.sql.assert_invariants().await;
    // Past the dead worker's lease.
    shop.sql.advance_clock("2 min").await;
    shop.app.server = shop.another_instance();
    (shop.revenue, shop.finance) = (shop.user("revenue").await, shop.user("finance").await);
    shop.partner.call_back_to(&shop.server.base);
}

async fn kill_during(shop: &mut Shop, service: Service, calls: usize) {
    shop.partner.wait_for_calls(service, calls).await;
    restart(shop).await;
}

#[tokio::test]
async fn an_order_is_confirmed_once_though_every_step_is_cut_short() {
    let mut shop = Shop::with(EVERY_PARTNER).await;
    shop.hurry().await;
    let (buyer, probes) = (shop.buyer().await, shop.partner.calls(Service::Availability).len());
    for service in [Service::Availability, Service::Payments, Service::Reservations, Service::Messages] {
        shop.partner.next(service, [Manner::Hold]);
    }

    let order = order_no(shop.order(&buyer, shop.stay(1, 2)).await);
    kill_during(&mut shop, Service::Availability, probes + 1).await;
    kill_during(&mut shop, Service::Payments, 1).await;
    shop.wait_for(&order, "PAYING").await;
    assert_eq!(order_no(shop.order(&buyer.at(&shop.server.base), shop.stay(1, 2)).await), order);

    // Paid while no server is there to hear the callback.
    let key = shop.key(&order, "open_payment").await;
    shop.app.server.kill();
    assert!(shop.partner.pay(&key));
    restart(&mut shop).await;
    kill_during(&mut shop, Service::Reservations, 1).await;
    kill_during(&mut shop, Service::Messages, 1).await;

    shop.sql.wait_until("select outcome = 'ACCEPTED' from ops.sale_calls where kind = 'sale.confirmation'").await;
    assert_eq!(shop.status(&order).await, "CONFIRMED");
    let made = [Service::Payments, Service::Reservations, Service::Messages, Service::Refunds];
    assert_eq!(made.map(|service| shop.partner.records(service).len()), [1, 1, 1, 0]);
    assert_eq!(shop.held().await, [1, 1, 0, 0, 0, 0]);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn orders_end_once_though_closing_cancelling_and_refunding_are_cut_short() {
    let mut shop = Shop::with(&["payment", "pms.sim"]).await;
    shop.hurry().await;
    let (unpaid, paid) = (shop.unpaid(shop.stay(1, 1)).await, shop.unpaid(shop.stay(1, 2)).await);
    shop.pay_online(&paid).await;
    shop.wait_for(&paid, "CONFIRMED").await;
    for service in [Service::Closures, Service::Cancellations, Service::Refunds] {
        shop.partner.next(service, [Manner::Hold]);
    }

    shop.sql.advance_clock("16 min").await;
    kill_during(&mut shop, Service::Closures, 1).await;
    shop.wait_for(&unpaid, "CANCELLED").await;
    shop.settle(&paid, "cancel").await.ok();
    kill_during(&mut shop, Service::Cancellations, 1).await;
    kill_during(&mut shop, Service::Refunds, 1).await;

    shop.sql.wait_until("select refund_status = 'REFUNDED' from ops.sale_payments").await;
    assert_eq!(shop.partner.records(Service::Refunds).len(), 1);
    assert_eq!(shop.held().await, [0; 6]);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_order_that_commits_as_its_server_dies_is_visible_and_ends() {
    let mut shop = Shop::start().await;
    let buyer = shop.buyer().await;
    let gate = shop.database.connect().await;
    gate.run(
        "create function test.gate() returns trigger language plpgsql set lock_timeout = 0
           as $$ begin perform pg_advisory_xact_lock(1); return null; end $$;
         create constraint trigger gate after insert on sale.room_order initially deferred
           for each row execute function test.gate()",
    )
    .await;
    gate.run("select pg_advisory_lock(1)").await;
    let path = format!("/v3/sale/campaigns/{}/orders", shop.campaign);
    let lost = tokio::spawn(buyer.request(reqwest::Method::POST, &path).json(&shop.stay(1, 2)).send());
    shop.sql.wait_for_waiters(1).await;
    assert!(!lost.is_finished(), "nobody is answered before the commit");
    shop.app.server.kill();
    gate.run("select pg_advisory_unlock(1)").await;
    assert!(lost.await.unwrap().is_err());
    shop.sql.wait_until("exists (select from ops.sale_orders)").await;

    restart(&mut shop).await;
    let orders = buyer.at(&shop.server.base).get("/v3/sale/orders").await.ok();
    assert_eq!((&orders["records"][0]["status"], shop.held().await), (&json!("PAYING"), vec![1, 1, 0, 0, 0, 0]));
    shop.sql.advance_clock("15 min").await;
    shop.sql.wait_until("select status = 'CANCELLED' from ops.sale_orders").await;
    assert_eq!(shop.held().await, [0; 6]);
}
