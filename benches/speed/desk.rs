//! Three-night submits and clears, spread over many requirements, with the repeat window on.

use std::cell::Cell;

use crate::load::{self, Connection};
use crate::rig::{ROUNDS, Rig, median};

const CONNECTIONS: usize = 64;
const REQUIREMENTS: u64 = 100_000;
const ROOM_TYPES: u64 = 2_000;

pub async fn run(rig: &Rig) {
    let product = rig.product("desk", "").await;
    product.sql.run(include_str!("desk_data.sql")).await;
    let mut connections =
        load::connect(CONNECTIONS, product.server.address(), &product.sign_in("coordinator1").await).await;

    let turn = Cell::new(0);
    let submit_and_clear = async |connection: &mut Connection| {
        turn.set(turn.get() + 1);
        // Strides that are prime scatter the work, and reach every requirement before any comes round again.
        let requirement = turn.get() * 61_543 % REQUIREMENTS + 1;
        let room_type = turn.get() * 1_237 % ROOM_TYPES + 1;
        let path = format!("/v3/admin/order/hotel-requirements/{requirement}/assignments");
        connection.expect(200, "POST", &path, &three_nights(room_type)).await;
        connection.expect(200, "DELETE", &path, "").await;
    };

    let (mut ours, mut bare) = (Vec::new(), Vec::new());
    for _ in 0..=ROUNDS {
        bare.push(2.0 * rig.yardstick("desk").await);
        product.sql.run("vacuum analyze").await;
        ours.push(load::round(&mut connections, rig.round, &submit_and_clear).await);
    }
    product.sql.assert_invariants().await;

    let figure = |of: fn(&load::Round) -> f64| median(ours[1..].iter().map(of).collect());
    let (rate, yardstick) = (figure(|round| round.per_second), median(bare.split_off(1)));
    println!(
        "desk: {rate:.0} writes/s, yardstick {yardstick:.0}, ratio {:.2}; p50 {:.1} ms, p99 {:.1} ms; memory {}",
        rate / yardstick,
        figure(|round| round.p50_ms),
        figure(|round| round.p99_ms),
        product.peak_memory()
    );
}

fn three_nights(room_type: u64) -> String {
    let hotel = (room_type - 1) / 5 + 1;
    let items = [1, 2, 3].map(|day| {
        format!(
            r#"{{"dayNumber":{day},"hotelId":"{hotel}","roomTypeId":"{room_type}","roomCategory":"标间","roomCount":2,"deductInventory":true}}"#
        )
    });
    format!(r#"{{"items":[{}]}}"#, items.join(","))
}
