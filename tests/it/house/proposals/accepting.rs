//! Claiming and accepting for many, where each order stands or falls alone.

use serde_json::{Value, json};

use super::{TOWN, accept, change_hotel, hotel, order, outlines, proposal, proposals};
use crate::house::support::{O, assert_names};
use crate::support::desk::{Desk, INN, TWIN};
use crate::support::id;

/// The requirement and the code of each refusal.
fn refusals(reply: &Value) -> Vec<(i64, i64)> {
    let refused = reply["refused"].as_array().unwrap().iter();
    refused.map(|each| (id(&each["requirementId"]), each["code"].as_i64().unwrap())).collect()
}

#[tokio::test]
async fn claiming_many_takes_those_that_are_still_in_the_pool() {
    let desk = Desk::start().await;
    let (free, taken) = (desk.pooled().await, desk.pooled().await);
    taken.by(&desk.colleague).claim().await.ok();
    let body = json!({"requirementIds": [taken.id, free.id, free.id], "language": "en"});
    let reply = desk.owner.post(&format!("{O}/claims"), body).await.ok();
    assert_eq!((&reply["claimedIds"], refusals(&reply)), (&json!([free.id.to_string()]), vec![(taken.id, 809001)]));
    assert_eq!(reply["refused"][0]["message"], "房务二 has already claimed this requirement");
    assert_eq!(free.read().await["status"], "PROCESSING");
}

#[tokio::test]
async fn an_order_whose_proposal_no_longer_holds_is_proposed_again_and_the_others_are_booked() {
    let desk = Desk::start().await;
    let graded = async |grade: i32| {
        let room = hotel(&desk, &grade.to_string(), TOWN, grade, 100 * grade, 2).await;
        (room, order(&desk, 2, json!({"grade": grade})).await)
    };
    let [repriced, avoided, edited, sound] = [graded(1).await, graded(2).await, graded(3).await, graded(4).await];
    let shown = proposals(&desk, &[&repriced.1, &avoided.1, &edited.1, &sound.1]).await;
    assert_eq!(outlines(&shown), ["1×2", "2×2", "3×2", "4×2"]);

    desk.set_night(repriced.0, 2, json!({"settlementPrice": 110})).await.ok();
    change_hotel(&desk, avoided.0, "preference = 'AVOID'").await;
    desk.entry.put(&format!("{O}/orders/{}", edited.1.order_id), json!({"grade": 5})).await.ok();
    let reply = accept(&desk.owner, shown["records"].clone()).await.ok();
    assert_eq!(reply["bookedIds"], json!([sound.1.id.to_string()]));
    assert_eq!(refusals(&reply), [(repriced.1.id, 809301), (avoided.1.id, 809302), (edited.1.id, 100003)]);
    assert_names(reply["refused"][0]["message"].as_str().unwrap(), &["100", "110", &desk.date(2)]);
    assert_eq!(outlines(&reply), ["1×2", "3×2", "-×2"]);
    assert_eq!((desk.held(repriced.0).await, desk.held(sound.0).await), (vec![0, 0, 0], vec![2, 2, 0]));

    let twice = accept(&desk.owner, json!([shown["records"][3]])).await.ok();
    assert_eq!(refusals(&twice), [(sound.1.id, 809303)]);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_runner_up_replaces_the_rows_that_a_hotel_refused() {
    let desk = Desk::start().await;
    let other = hotel(&desk, "示例备选", "丽江", 3, 500, 2).await;
    let order = desk.claimed().await;
    order.place(&[INN.on(1, 2), INN.on(2, 2), INN.on(3, 2)]).await;
    order.reply(&order.ask(INN).await.ok(), json!({"reply": "FULL"})).await.ok();
    let mut shown = proposal(&order).await;
    shown["items"] = shown["stays"][0]["runnersUp"][0]["items"].clone();

    assert_eq!(refusals(&accept(&desk.colleague, json!([shown])).await.ok()), [(order.id, 808110)]);
    assert_eq!(refusals(&accept(&desk.owner, json!([shown])).await.ok()), []);
    assert_eq!([desk.held(INN).await, desk.held(TWIN).await, desk.held(other).await], [[0; 3], [0; 3], [2; 3]]);
}

#[tokio::test]
async fn of_two_coordinators_who_accept_the_last_rooms_at_once_one_is_shown_a_new_proposal() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let last = hotel(&desk, "B", TOWN, 4, 350, 2).await;
    hotel(&desk, "C", TOWN, 4, 390, 2).await;
    let (mine, hers) = (order(&desk, 2, json!({})).await, order(&desk, 2, json!({})).await);
    hers.transfer(desk.colleague.id, None).await.ok();

    let gate = desk.database.connect().await;
    gate.run(&format!("begin; select from stock.calendar where room_type_id = {} for update", last.room_type)).await;
    let first = tokio::spawn(accept(&desk.owner, json!([proposal(&mine).await])));
    let second = tokio::spawn(accept(&desk.colleague, json!([proposal(&hers).await])));
    desk.sql.wait_for_waiters(2).await;
    gate.run("commit").await;

    let mut replies = [first.await.unwrap().ok(), second.await.unwrap().ok()];
    replies.sort_by_key(|reply| refusals(reply).len());
    let [won, lost] = replies;
    assert_eq!((won["bookedIds"].as_array().unwrap().len(), &lost["bookedIds"]), (1, &json!([])));
    assert_eq!((refusals(&lost)[0].1, outlines(&lost)), (809010, vec!["C×2".to_owned()]));
    assert_eq!(desk.held(last).await, [2, 2, 0]);
    desk.sql.assert_invariants().await;
}
