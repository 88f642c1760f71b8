use std::collections::BTreeSet;

use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, stream};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::{Value, json};

use super::*;
use crate::support::Instance;
use crate::support::desk::Requirement;

const ROOMS: i32 = 50;

async fn requirement(shop: &Shop, number: usize) -> Requirement {
    let nights = vec![json!({"city": "丽江", "roomCount": 1}); 2];
    let order = json!({"orderNo": format!("R-{number}"), "startDate": shop.date(1), "nights": nights});
    let order = shop.user("entry").await.post("/v3/admin/order/orders", order).await.ok();
    let caller = shop.user("coordinator1").await;
    let requirement = Requirement { id: id(&order["requirementId"]), order_id: id(&order["orderId"]), caller };
    requirement.claim().await.ok();
    requirement
}

/// As a page does: a refusal that says to try again is tried again.
async fn insist<F: Future<Output = Answer>>(send: impl Fn() -> F) -> Answer {
    loop {
        let answer = send().await;
        if ![429, 100_503].contains(&answer.code) {
            return answer;
        }
    }
}

#[tokio::test]
async fn two_thousand_buyers_and_the_desk_get_exactly_fifty_rooms_a_night() {
    let shop = Shop::start().await;
    let other = shop.another_instance();
    shop.set_calendar(1, NIGHTS, json!({"total": ROOMS})).await;
    shop.set_quota("direct", 1, NIGHTS, ROOMS).await.ok();
    let bases = [&shop.server.base, &other.base];
    let buyers: Vec<Caller> = stream::iter(0..2000).map(|_| shop.buyer()).buffered(8).collect().await;
    let requirements: Vec<Requirement> = stream::iter(0..10).map(|n| requirement(&shop, n)).buffered(1).collect().await;

    let mut rng = fastrand::Rng::with_seed(5);
    let stays: Vec<(i32, i32)> = (0..buyers.len())
        .map(|_| rng.i32(1..=NIGHTS))
        .collect::<Vec<_>>()
        .into_iter()
        .map(|day| (day, rng.i32(1..=3.min(NIGHTS + 1 - day))))
        .collect();
    let buy = |n: usize| {
        let (shop, buyer, (day, nights)) = (&shop, buyers[n].at(bases[n % 2]), stays[n]);
        async move { insist(|| shop.order(&buyer, shop.stay(day, nights))).await }
    };
    let book = |n: usize| {
        let requirement = requirements[n].by(&requirements[n].caller.at(bases[n % 2]));
        async move { insist(|| requirement.submit(&[TWIN.on(1, 1), TWIN.on(2, 1)])).await }
    };
    let (booked, bought): (Vec<Answer>, Vec<Answer>) = tokio::join!(
        stream::iter(0..requirements.len()).map(book).buffered(10).collect(),
        stream::iter(0..buyers.len()).map(buy).buffered(300).collect(),
    );

    // Every night is full, so nobody who fitted was refused; and the acknowledged stays, whole, account for every room.
    let mut acknowledged = vec![0; NIGHTS as usize];
    let desk = booked.iter().map(|answer| (answer, (1, 2), 809_010));
    for (answer, (day, nights), refusal) in bought.iter().zip(stays).map(|(a, stay)| (a, stay, 810_001)).chain(desk) {
        assert!([200, refusal].contains(&answer.code), "{answer:?}");
        (day..day + nights).for_each(|night| acknowledged[night as usize - 1] += i32::from(answer.code == 200));
    }
    assert_eq!(shop.held().await, [ROOMS; NIGHTS as usize]);
    assert_eq!(acknowledged, [ROOMS; NIGHTS as usize]);
    let orders = bought.iter().filter(|answer| answer.code == 200).count();
    assert_eq!(shop.sql.count("ops.sale_orders").await as usize, orders);
    shop.sql.assert_invariants().await;
}

/// Requests as the server sends them: `[member, day, nights, rooms, expectedTotal]`.
pub async fn batch(shop: &Shop, requests: &[[i64; 5]]) -> Vec<String> {
    let versions: Value = shop.sql.value("select jsonb_object_agg(id, token_version) from sale.member").await;
    let rows = (1..).zip(requests).map(|(n, &[member, day, nights, rooms, total])| {
        json!({"n": n, "member_id": member, "token_version": versions[member.to_string()], "channel_id": 1,
            "check_in": shop.date(day as i32), "check_out": shop.date((day + nights) as i32), "rooms": rooms,
            "guests": 1, "expected_total": total})
    });
    let requests = format!(
        "array(select r from json_populate_recordset(null::sale.request, '{}') r)",
        json!(rows.collect::<Vec<_>>())
    );
    let outcomes = format!("sale.place_all({}, 1, {requests})", shop.campaign);
    shop.sql.value(&format!("select array_agg(coalesce(refusal[1], 'OK') order by n) from {outcomes}")).await
}

#[tokio::test]
async fn a_batch_is_served_in_order_and_a_bad_request_fails_alone() {
    let shop = Shop::start().await;
    shop.change("", json!({"roomsPerOrder": 6})).await.ok();
    for _ in 0..8 {
        shop.buyer().await;
    }
    let outcomes = batch(
        &shop,
        &[
            [1, 2, 1, 6, 3000],
            [2, 1, 2, 5, 5000], // Four are left on night 2, so it takes nothing of night 1 either.
            [3, 1, 0, 1, 500],
            [99, 1, 1, 1, 500],
            [4, 1, 1, 1, 499],
            [5, 1, 2, 4, 4000],
            [5, 1, 2, 4, 4000],
            [6, 1, 1, 6, 3000],
            [7, 1, 1, 1, 500],
        ],
    )
    .await;
    let expected = "OK SALE_SOLD_OUT SALE_NOT_AFTER NOT_SIGNED_IN SALE_PRICE_CHANGED OK BUSY OK SALE_SOLD_OUT";
    assert_eq!(outcomes.join(" "), expected);
    assert_eq!(shop.held().await, [10, 10, 0, 0, 0, 0]);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_request_that_sets_off_a_bug_fails_alone() {
    let shop = Shop::start().await;
    shop.sql.run("alter table sale.room_order add constraint planted check (remark <> '3')").await;
    let buyers: Vec<Caller> = stream::iter(0..8).map(|_| shop.buyer()).buffered(1).collect().await;
    let gate = hold(&shop, &format!("select core.lock('sale:campaign', {})", shop.campaign)).await;
    shop.sql.set("house.lock_wait", "30s").await;

    let stays = (0..).map(|n: i32| with(shop.stay(1, 1), json!({"remark": n.to_string()})));
    let orders: Vec<_> = buyers.iter().zip(stays).map(|(buyer, stay)| tokio::spawn(shop.order(buyer, stay))).collect();
    shop.sql.wait_until("exists (select from sale.traffic where requests = 8)").await;
    gate.run("rollback").await;
    let codes: Vec<i64> = stream::iter(orders).then(async |order| order.await.unwrap().code).collect().await;
    assert_eq!(codes, [200, 200, 200, 500, 200, 200, 200, 200]);
}

pub async fn hold(shop: &Shop, lock: &str) -> crate::support::Sql {
    let holder = shop.database.connect().await;
    holder.run(&format!("begin; {lock}")).await;
    holder
}

#[tokio::test]
async fn a_stuck_lock_delays_only_those_who_need_it() {
    let shop = Shop::start().await;
    shop.sql.set("house.lock_wait", "30s").await;
    shop.set_quota("direct", 3, 3, 0).await.ok();
    let (first, second) = (shop.buyer().await, shop.buyer().await);

    let night = format!("select from stock.calendar where room_type_id = 1 and night = '{}' for update", shop.date(1));
    let holder = hold(&shop, &night).await;
    let stuck = tokio::spawn(shop.order(&first, shop.stay(1, 1)));
    // A batch waits only briefly, and its stuck orders go again with the next.
    let waiting =
        "exists (select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database())";
    shop.sql.wait_until(waiting).await;
    shop.order(&second, shop.stay(2, 1)).await.ok();
    shop.order(&second, shop.stay(3, 1)).await.refused(810_001);
    assert!(!stuck.is_finished());
    holder.run("rollback").await;
    stuck.await.unwrap().ok();

    let _holder = hold(&shop, &format!("select core.lock('sale:campaign', {}); {night}", shop.campaign)).await;
    shop.order(&second, shop.stay(3, 1)).await.refused(810_001);
    shop.sql.set("house.lock_wait", "50ms").await;
    assert_eq!(shop.order(&second, shop.stay(4, 1)).await.refused(100_503), "资源被占用,请稍后重试");
    assert_eq!(shop.held().await, [1, 1, 0, 0, 0, 0]);
}

#[tokio::test]
async fn buyers_who_have_queued_too_long_are_told_to_try_again() {
    let shop = Shop::start().await;
    let (first, second) = (shop.buyer().await, shop.buyer().await);
    // A batch that takes longer than anyone should queue.
    shop.sql
        .run(
            "create function test.dawdle() returns trigger language plpgsql
               as $$ begin perform pg_sleep(7); return null; end $$;
             create trigger dawdle after insert on sale.room_order execute function test.dawdle()",
        )
        .await;
    let slow = tokio::spawn(shop.order(&first, shop.stay(1, 1)));
    shop.sql
        .wait_until(
            "exists (select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database())",
        )
        .await;
    shop.order(&second, shop.stay(1, 1)).await.refused(429);
    slow.await.unwrap().ok();
    assert_eq!(shop.held().await[0], 1);
}

#[tokio::test]
#[ignore = "slow"]
async fn a_crowd_past_the_limit_is_refused_while_the_batch_still_runs() {
    const PLACES: usize = 4096;
    let (_, hard) = getrlimit(Resource::RLIMIT_NOFILE).unwrap();
    setrlimit(Resource::RLIMIT_NOFILE, hard.min(10_000), hard).unwrap();
    let shop = Shop::start().await;
    // With the usual limit on open files, which is smaller than the crowd.
    let mut serve = std::process::Command::new("sh");
    serve.args(["-c", r#"ulimit -S -n 1024 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_holdfast"), "serve"]);
    let server = Instance::start(serve.env_clear().env("DATABASE_URL", &shop.database.url));
    let buyer = shop.buyer().await.at(&server.base);

    shop.sql
        .run(
            "create function test.wait_at_gate() returns trigger language plpgsql set lock_timeout = 0
               as $$ begin perform pg_advisory_xact_lock(1); return null; end $$;
             create trigger wait_at_gate after insert on sale.room_order execute function test.wait_at_gate()",
        )
        .await;
    let gate = hold(&shop, "select pg_advisory_xact_lock(1)").await;
    let mut crowd: FuturesUnordered<_> = (0..PLACES + 10).map(|_| shop.order(&buyer, shop.stay(1, 1))).collect();
    for _ in 0..10 {
        crowd.next().await.unwrap().refused(429);
    }
    gate.run("rollback").await;
    let codes: BTreeSet<i64> = crowd.map(|answer| answer.code).collect().await;
    assert!(codes.contains(&200) && codes.is_subset(&[200, 429].into()), "{codes:?}");
    assert_eq!(shop.held().await[0], 1);
}
