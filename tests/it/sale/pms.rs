use serde_json::json;

use super::*;
use crate::support::partner::{Manner, Service};

const PARTNERS: &[&str] = &["payment", "pms.sim"];

/// An order paid online, whose reservation calls meet these manners.
async fn paid(manners: &[Manner], is_hurried: bool) -> (Shop, String) {
    let shop = Shop::with(PARTNERS).await;
    if is_hurried {
        shop.hurry().await;
    }
    shop.partner.next(Service::Reservations, manners.iter().copied());
    let order = shop.unpaid(shop.stay(1, 2)).await;
    shop.pay_online(&order).await;
    (shop, order)
}

/// Waits for the state, and compares the partner's live reservations and its refunds.
async fn assert_ends(shop: &Shop, order: &str, status: &str, reservations: usize, refunds: usize) {
    shop.wait_for(order, status).await;
    shop.quiet().await;
    let live = shop.partner.records(Service::Reservations).iter().filter(|made| made["cancelled"] != true).count();
    assert_eq!((live, shop.partner.calls(Service::Refunds).len()), (reservations, refunds));
    assert_eq!(shop.held().await[0], i32::from(status != "CANCELLED"));
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_reservation_whose_reply_is_lost_is_looked_up_and_not_made_again() {
    let (shop, order) = paid(&[Manner::LoseReply], false).await;
    assert_ends(&shop, &order, "PMS_CONFIRMING", 1, 0).await;
    shop.sql.advance_clock("1 hour").await;
    assert_ends(&shop, &order, "CONFIRMED", 1, 0).await;
    assert_eq!(shop.partner.calls(Service::Reservations).len(), 1);
    assert_eq!(shop.read(&order).await["reservation"], "SIM-1");
}

#[tokio::test]
async fn a_call_that_never_arrived_is_made_again_under_the_same_key() {
    let (shop, order) = paid(&[Manner::Drop, Manner::Fail], true).await;
    assert_ends(&shop, &order, "CONFIRMED", 1, 0).await;
    let key = shop.key(&order, "reserve").await;
    assert_eq!(column(&json!(shop.partner.calls(Service::Reservations)), "key"), [key.as_str(); 3]);
}

#[tokio::test]
async fn a_refusal_cancels_and_refunds() {
    let (shop, order) = paid(&[Manner::Refuse], true).await;
    assert_ends(&shop, &order, "CANCELLED", 0, 1).await;
    let order = shop.read(&order).await;
    assert_eq!((order["cancelReason"].as_str(), &order["refunded"]), (Some("PMS_REFUSED"), &order["total"]));
}

#[tokio::test]
async fn the_fourth_failure_keeps_money_and_rooms_for_a_person() {
    let (shop, order) = paid(&[Manner::Drop; 4], true).await;
    shop.wait_for(&order, "PMS_FAILED").await;
    assert_ends(&shop, &order, "PMS_FAILED", 0, 0).await;
    assert_eq!(shop.partner.calls(Service::Reservations).len(), 4);
    assert_eq!(shop.open_anomalies().await, ["OUTCOME_UNKNOWN", "SALE_ORDER_STUCK"]);

    shop.settle_anomaly("SALE_ORDER_STUCK", "RESOLVED").await.refused(810_010);
    shop.settle(&order, "rebook").await.refused(810_010);
    shop.settle_anomaly("OUTCOME_UNKNOWN", "RETRY").await.ok();
    assert_ends(&shop, &order, "CONFIRMED", 1, 0).await;
    assert!(shop.open_anomalies().await.is_empty());
}

#[tokio::test]
async fn a_person_rebooks_or_confirms_what_was_never_sent() {
    for (verb, reservations) in [("rebook", 1), ("confirm", 0)] {
        let (shop, order) = paid(&[Manner::Throttle(None); 4], true).await;
        shop.wait_for(&order, "PMS_FAILED").await;
        shop.settle(&order, verb).await.ok();
        assert_ends(&shop, &order, "CONFIRMED", reservations, 0).await;
        assert!(shop.open_anomalies().await.is_empty());
    }
}

#[tokio::test]
async fn cancelling_what_was_booked_by_phone_asks_a_person_to_tell_the_hotel() {
    let (shop, order) = paid(&[Manner::Throttle(None); 4], true).await;
    shop.wait_for(&order, "PMS_FAILED").await;
    shop.settle(&order, "confirm").await.ok();
    shop.settle(&order, "cancel").await.ok();
    assert_ends(&shop, &order, "CANCELLED", 0, 1).await;
    assert_eq!(shop.open_anomalies().await, ["SALE_TELL_HOTEL"]);
}

#[tokio::test]
async fn a_room_type_that_loses_its_pms_code_goes_off_sale_and_is_reported() {
    let shop = Shop::with(PARTNERS).await;
    let with_code = async |code: &str| {
        shop.sql.run(&format!("select stock.update_room_type(0, 1, p_pms_code => '{code}')")).await;
        shop.run_job("sale.check_stock").await;
        shop.quiet().await;
        (shop.open_anomalies().await.concat(), shop.order(&shop.buyer().await, shop.stay(1, 1)).await.code)
    };
    assert_eq!(with_code("").await, ("SALE_PMS_UNREACHABLE".into(), 810_002));
    assert_eq!(with_code(PMS_CODE).await, (String::new(), 200));
}

#[tokio::test]
async fn staff_cancel_a_reservation_at_the_hotel_before_anything_is_given_back() {
    let (shop, order) = paid(&[], false).await;
    shop.wait_for(&order, "CONFIRMED").await;
    shop.partner.next(Service::Cancellations, [Manner::Drop]);
    for _ in 0..2 {
        assert_eq!(shop.settle(&order, "cancel").await.ok()["status"], "CONFIRMED");
    }
    assert_ends(&shop, &order, "CONFIRMED", 1, 0).await;
    shop.sql.advance_clock("1 hour").await;
    assert_ends(&shop, &order, "CANCELLED", 0, 1).await;
}

#[tokio::test]
async fn a_cancellation_waits_for_a_reservation_that_is_in_flight() {
    let (shop, order) = paid(&[Manner::Hold], false).await;
    shop.partner.wait_for_calls(Service::Reservations, 1).await;
    shop.settle(&order, "confirm").await.refused(100_503);
    assert_eq!(shop.settle(&order, "cancel").await.ok()["status"], "PMS_CONFIRMING");
    shop.partner.release();
    assert_ends(&shop, &order, "CANCELLED", 0, 1).await;
    assert_eq!(shop.partner.records(Service::Reservations).len(), 1);
}

#[tokio::test]
async fn three_paid_rooms_refused_within_a_minute_close_the_hotel() {
    let shop = Shop::with(&["pms.sim", "webhook.alerts"]).await;
    shop.partner.always(Service::Reservations, Manner::Refuse);
    let buyer = shop.buyer().await;
    let refuse = async |rooms: i32| shop.wait_for(&shop.paid_by_hand(shop.rooms(1, 1, rooms)).await, "CANCELLED").await;

    refuse(2).await;
    shop.sql.advance_clock("61 s").await;
    refuse(2).await;
    shop.quote(&buyer, shop.stay(1, 1)).await.ok();
    refuse(1).await;
    assert!(shop.order(&buyer, shop.stay(2, 1)).await.refused(810_002).contains("暂停"));
    shop.partner.wait_for_calls(Service::Webhooks, 1).await;
    shop.quiet().await;
    shop.sql.advance_clock("1 hour").await;
    assert_eq!(shop.shown(&buyer).await, [0; 6]);

    shop.admin("/hotels/1/reopen", json!({"reason": "已与酒店核对"})).await.ok();
    shop.order(&buyer, shop.stay(2, 1)).await.ok();
    assert!(!shop.open_anomalies().await.contains(&"SALE_BREAKER_TRIPPED".into()));
}

#[tokio::test]
async fn nobody_is_asked_to_pay_for_rooms_that_the_pms_lacks() {
    let shop = Shop::with(PARTNERS).await;
    shop.partner.set_rooms(PMS_CODE, &shop.date(2), 1);
    shop.sql.run("select ops.pause_kind('sale.availability', 'test')").await;
    let (first, second) = (shop.buyer().await, shop.buyer().await);
    let placed = shop.order(&first, shop.stay(1, 2)).await.ok();
    let too_many = order_no(shop.order(&second, shop.stay(2, 1)).await);
    assert_eq!(placed["status"], "CREATING");
    shop.sql.run("select ops.resume_kind('sale.availability')").await;

    shop.wait_for(&too_many, "CANCELLED").await;
    shop.wait_for(placed["orderNo"].as_str().unwrap(), "PAYING").await;
    assert_eq!(shop.read(&too_many).await["cancelReason"], "PMS_NO_ROOM");
    assert_eq!(shop.partner.calls(Service::Payments).len(), 1);
    shop.order(&second, shop.stay(2, 1)).await.refused(810_001);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn an_order_that_never_gets_the_pms_word_times_out() {
    let shop = Shop::with(PARTNERS).await;
    shop.partner.always(Service::Availability, Manner::Fail);
    let order = order_no(shop.order(&shop.buyer().await, shop.stay(1, 1)).await);
    assert_ends(&shop, &order, "CREATING", 0, 0).await;
    shop.sql.advance_clock("301 s").await;
    assert_ends(&shop, &order, "CANCELLED", 0, 0).await;
    assert!(shop.partner.calls(Service::Payments).is_empty());
}

#[tokio::test]
async fn cancelling_what_a_person_confirmed_asks_a_person_to_tell_the_hotel() {
    let shop = Shop::start().await;
    let order = shop.paid_by_hand(shop.stay(1, 1)).await;
    shop.settle(&order, "confirm").await.ok();
    shop.settle(&order, "cancel").await.ok();
    assert!(shop.open_anomalies().await.contains(&"SALE_TELL_HOTEL".to_owned()));
}
