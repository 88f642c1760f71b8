//! What one member may hold without paying.

use serde_json::json;

use super::rush::{batch, hold};
use super::waiting_list::{join, wait_of};
use super::*;

async fn let_lapse(shop: &Shop, order: &str) {
    shop.sql.advance_clock("16 min").await;
    shop.run_job("sale.expire_orders").await;
    shop.wait_for(order, "CANCELLED").await;
}

async fn give_up(buyer: &Caller, order: &str) {
    buyer.post(&format!("/v3/sale/orders/{order}/cancel"), json!({})).await.ok();
}

#[tokio::test]
async fn an_order_has_five_rooms_and_a_member_thirty_unpaid_room_nights_unless_the_campaign_says_more() {
    let mut shop = Shop::start().await;
    shop.set_calendar(1, NIGHTS, json!({"total": 100})).await;
    let buyer = shop.buyer().await;
    assert_eq!(shop.quote(&buyer, shop.rooms(1, 1, 6)).await.refused(810_014), "本活动每单最多 5 间");
    shop.order(&buyer, shop.rooms(1, 1, 6)).await.refused(810_014);
    let first = order_no(shop.order(&buyer, shop.rooms(1, 5, 5)).await);

    shop.campaign = shop.open_campaign(json!({})).await;
    assert!(shop.order(&buyer, shop.rooms(2, 2, 3)).await.refused(810_014).contains("已有 25 间夜"));
    let last = order_no(shop.order(&buyer, shop.rooms(2, 1, 5)).await);
    assert_eq!(order_no(shop.order(&buyer, shop.rooms(2, 1, 5)).await), last, "a repeat is no new order");
    shop.order(&buyer, shop.stay(3, 1)).await.refused(810_014);
    shop.mark_paid(&first, "转账-1").await.ok();
    shop.order(&buyer, shop.stay(3, 1)).await.ok();

    shop.change("", json!({"roomsPerOrder": 101})).await.refused_for("roomsPerOrder");
    shop.change("", json!({"roomsPerOrder": 9})).await.ok();
    assert!(shop.quote(&buyer, shop.rooms(1, 4, 8)).await.refused(810_014).contains("本单为 32 间夜"));
    shop.campaign = shop.open_campaign(json!({"roomsPerOrder": 10, "unpaidRoomNights": 66})).await;
    shop.order(&buyer, shop.rooms(1, 6, 10)).await.ok();
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn the_allowance_is_spent_once_within_a_batch_and_between_campaigns() {
    let mut shop = Shop::start().await;
    shop.set_calendar(1, NIGHTS, json!({"total": 100})).await;
    let (greedy, other) = (shop.buyer().await, shop.buyer().await);
    let outcomes =
        batch(&shop, &[[1, 1, 4, 5, 10_000], [1, 2, 3, 4, 6000], [1, 5, 2, 5, 5000], [1, 6, 1, 1, 500]]).await;
    assert_eq!(outcomes, ["OK", "SALE_TOO_MUCH_UNPAID", "OK", "SALE_TOO_MUCH_UNPAID"]);
    shop.order(&greedy, shop.stay(3, 1)).await.refused(810_014);

    // The first campaign's order is not committed yet, and the second's is for other nights.
    let first = shop.campaign;
    shop.campaign = shop.open_campaign(json!({"unpaidRoomNights": 5})).await;
    let stay = format!("'{}', '{}', 5, 1, 2500", shop.date(1), shop.date(2));
    let holder = hold(&shop, &format!("select sale.place_order({}, 'direct', {first}, 1, {stay})", other.id)).await;
    assert_eq!(batch(&shop, &[[other.id, 3, 1, 1, 500]]).await, ["BUSY"]);
    holder.run("commit").await;
    assert_eq!(batch(&shop, &[[other.id, 3, 1, 1, 500]]).await, ["SALE_TOO_MUCH_UNPAID"]);
}

#[tokio::test]
async fn three_lapses_pause_a_member_until_the_first_is_a_day_old() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await;
    for _ in 0..3 {
        let_lapse(&shop, &order_no(shop.order(&buyer, shop.stay(1, 1)).await)).await;
    }
    let until =
        "select to_char((min(cancelled_at) + '24:01') at time zone core.setting('core.time_zone'), 'MM-DD HH24:MI')
        from sale.room_order";
    let message = shop.order(&buyer, shop.stay(2, 1)).await.refused(810_015);
    assert!(message.contains(&shop.sql.value::<String>(until).await), "{message}");
    shop.unpaid(shop.stay(1, 1)).await;

    shop.change("", json!({"lapsesPerDay": 4})).await.ok();
    shop.order(&buyer, shop.stay(2, 1)).await.ok();
    shop.change("", json!({"lapsesPerDay": 3})).await.ok();
    let paid: String = shop.sql.value("select order_no from sale.room_order order by id desc limit 1").await;
    shop.mark_paid(&paid, "转账-1").await.ok();
    shop.sql.advance_clock("23 hours").await;
    shop.order(&buyer, shop.stay(3, 1)).await.refused(810_015);
    shop.sql.advance_clock("30 min").await;
    shop.order(&buyer, shop.stay(3, 1)).await.ok();
}

#[tokio::test]
async fn giving_an_order_up_counts_by_how_long_it_held_its_rooms() {
    let shop = Shop::start().await;
    let buyer = shop.buyer().await;
    for held_for in ["1 s"; 5].into_iter().chain(["12 min"; 4]) {
        let order = order_no(shop.order(&buyer, shop.stay(1, 1)).await);
        shop.sql.advance_clock(held_for).await;
        give_up(&buyer, &order).await;
    }
    shop.order(&buyer, shop.stay(1, 1)).await.refused(810_015);
}

#[tokio::test]
async fn an_order_that_never_could_be_paid_is_no_lapse() {
    let shop = Shop::with(&["payment"]).await;
    shop.change("", json!({"lapsesPerDay": 1})).await.ok();
    shop.sql.run("select ops.pause_kind('sale.open_payment', 'test')").await;
    let buyer = shop.buyer().await;
    let_lapse(&shop, &order_no(shop.order(&buyer, shop.stay(1, 1)).await)).await;
    shop.order(&buyer, shop.stay(1, 1)).await.ok();
}

#[tokio::test]
async fn a_waiter_at_the_limit_keeps_their_place_and_the_next_gets_the_room() {
    let shop = Shop::start().await;
    shop.change("", json!({"unpaidRoomNights": 2})).await.ok();
    shop.set_quota("direct", 1, 1, 0).await.ok();
    let (full, next) = (shop.buyer().await, shop.buyer().await);
    join(&shop, &full, shop.rooms(1, 1, 3)).await.refused(810_014);
    join(&shop, &full, shop.stay(1, 1)).await.ok();
    join(&shop, &next, shop.stay(1, 1)).await.ok();
    let unpaid = order_no(shop.order(&full, shop.stay(2, 2)).await);
    shop.set_quota("direct", 1, 1, 2).await.ok();
    shop.run_job("sale.serve_waiting_lists").await;
    assert_eq!([&wait_of(&full).await["status"], &wait_of(&next).await["status"]], ["WAITING", "OFFERED"]);

    shop.mark_paid(&unpaid, "转账-1").await.ok();
    shop.sql.advance_clock("1 min").await;
    shop.run_job("sale.serve_waiting_lists").await;
    assert_eq!(wait_of(&full).await["status"], "OFFERED");
}

#[tokio::test]
async fn a_member_has_one_stay_at_the_seed_price() {
    let shop = Shop::start().await;
    shop.sql.set("sale.staff_email_domains", "example.com").await;
    shop.revenue.post(&shop.path("/stage"), json!({"stage": "SEED"})).await.ok();
    let staff = shop.member("direct", json!({"email": "a@example.com"})).await;
    let seed = |day| with(shop.stay(day, 1), json!({"expectedTotal": 0.01}));
    let stays = format!(
        "array(select jsonb_populate_record(r, jsonb_build_object('n', i)) from generate_series(1, 2) i, unnest(
           sale.batch_of_one({}, 'direct', date '{1}' + i, date '{1}' + i + 1, 1, 1, 0.01, null)) r)",
        staff.id,
        shop.date(1)
    );
    let outcomes =
        format!("select array_agg(refusal[1] order by n) from sale.place_all({}, 1, {stays})", shop.campaign);
    assert_eq!(shop.sql.value::<Vec<Option<String>>>(&outcomes).await, [None, Some("SALE_SEED_USED".into())]);

    let order: String = shop.sql.value("select order_no from sale.room_order").await;
    shop.mark_paid(&order, "转账-1").await.ok();
    shop.settle(&order, "confirm").await.ok();
    assert_eq!(shop.order(&staff, seed(4)).await.refused(810_014), "种子用户体验价每人限 1 单");
    shop.change("", json!({"seedOrdersPerMember": 2})).await.ok();
    shop.order(&staff, seed(4)).await.ok();
}
