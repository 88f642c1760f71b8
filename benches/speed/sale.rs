//! A rush on one room type: every connection orders the same two nights, each time as another member.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use serde_json::Value;

use crate::load::{self, Connection, Round};
use crate::rig::{Product, ROUNDS, Rig, median};

const CONNECTIONS: usize = 256;
/// When all of them have ordered, the rush moves on by a night.
const BUYERS: usize = 10_000;
const ON_SALE: u32 = 1;
const SOLD_OUT: u32 = 2;
/// Its calls are paused, so nothing connects to it.
const CONFIG: &str =
    "[payment]\nkind = 'bridge'\nurl = 'http://127.0.0.1:9'\nsecret = 'whsec_YmVuY2htYXJrIG9ubHkgYmVuY2htYXJr'";

struct Rush {
    product: Product,
    connections: Vec<Connection>,
    tokens: Vec<String>,
    first_night: jiff::civil::Date,
    orders: usize,
}

impl Rush {
    async fn prepare(rig: &Rig, database: &str, members: usize) -> Self {
        let product = rig.product(database, CONFIG).await;
        product.sql.run(include_str!("sale_data.sql")).await;
        product.sql.run(&format!("call bench.add_members({}); analyze", members - 1)).await;

        let staff = product.sign_in("revenue").await;
        let mut connections = load::connect(CONNECTIONS, product.server.address(), &staff).await;
        let (issued, tokens) = (Cell::new(0), RefCell::new(Vec::new()));
        let issue = async |connection: &mut Connection| {
            while issued.replace(issued.get() + 1) < BUYERS {
                // A prime stride scatters the buyers over the members.
                let path = format!("/v3/admin/sale/members/{}/token", issued.get() * 7_919 % members + 1);
                let reply: Value =
                    serde_json::from_str(connection.send("POST", &path, r#"{"channel":"direct"}"#).await).unwrap();
                tokens.borrow_mut().push(reply["data"]["token"].as_str().unwrap().to_owned());
            }
        };
        futures_util::future::join_all(connections[..8].iter_mut().map(&issue)).await;

        let first_night = product.sql.value("select min(stay_from) from sale.campaign").await;
        let connections = load::connect(CONNECTIONS, product.server.address(), "").await;
        Self { product, connections, tokens: tokens.into_inner(), first_night, orders: 0 }
    }

    async fn use_rules(&self, count: usize) {
        self.product.sql.run(&format!("call bench.set_rules({count})")).await;
    }

    async fn round(&mut self, campaign: u32, length: Duration) -> Round {
        let code = if campaign == SOLD_OUT { 810_001 } else { 200 };
        let path = format!("/v3/sale/campaigns/{campaign}/orders");
        let bodies: Vec<String> = self.first_night.series(jiff::Span::new().days(1)).take(300).map(stay).collect();
        let turn = Cell::new(self.orders);
        let order = async |connection: &mut Connection| {
            let turn = turn.replace(turn.get() + 1);
            connection.token.clone_from(&self.tokens[turn % BUYERS]);
            connection.expect(code, "POST", &path, &bodies[turn / BUYERS % bodies.len()]).await;
        };
        let round = load::round(&mut self.connections, length, order).await;
        if campaign == ON_SALE {
            self.orders = turn.get();
        }
        round
    }

    /// A round of orders, while a coordinator submits and clears rows on the nights of the rush.
    async fn desk_round(&mut self, length: Duration) -> Round {
        let token = self.product.sign_in("coordinator1").await;
        let mut coordinator = load::connect(1, self.product.server.address(), &token).await;
        let first_night = self.first_night + jiff::Span::new().days((self.orders / BUYERS) as i64);
        let requirement: i64 =
            self.product.sql.value(&format!("select bench.claim_requirement('{first_night}')")).await;
        let path = format!("/v3/admin/order/hotel-requirements/{requirement}/assignments");
        let item = |day| {
            format!(
                r#"{{"dayNumber":{day},"hotelId":"1","roomTypeId":"1","roomCategory":"大床房",
                "roomCount":1,"deductInventory":true}}"#
            )
        };
        let items = format!(r#"{{"items":[{}]}}"#, (1..=20).map(item).collect::<Vec<_>>().join(","));
        let submit_and_clear = async |connection: &mut Connection| {
            connection.expect(200, "POST", &path, &items).await;
            connection.expect(200, "DELETE", &path, "").await;
            tokio::time::sleep(Duration::from_millis(10)).await;
        };
        tokio::join!(load::round(&mut coordinator, length, submit_and_clear), self.round(ON_SALE, length)).0
    }

    /// Every acknowledged order is there, and no other.
    async fn check(&self, loaded: usize) {
        assert_eq!(self.product.sql.count("sale.room_order").await as usize, self.orders + loaded);
        self.product.sql.assert_invariants().await;
    }
}

fn stay(check_in: jiff::civil::Date) -> String {
    let check_out = check_in + jiff::Span::new().days(2);
    format!(
        r#"{{"roomTypeId":"1","checkIn":"{check_in}","checkOut":"{check_out}","rooms":1,"guests":2,
        "expectedTotal":850}}"#
    )
}

fn figure(rounds: &[Round], of: fn(&Round) -> f64) -> f64 {
    median(rounds.iter().map(of).collect())
}

fn report(what: &str, rounds: &[Round], (against, name): (f64, &str)) -> f64 {
    let rate = figure(rounds, |round| round.per_second);
    let (p50, p99) = (figure(rounds, |round| round.p50_ms), figure(rounds, |round| round.p99_ms));
    println!("{what}: {rate:.0}/s, {name} {against:.0}, ratio {:.2}; p50 {p50:.1} ms, p99 {p99:.1} ms", rate / against);
    rate
}

pub async fn run(rig: &Rig) {
    let mut rush = Rush::prepare(rig, "sale", BUYERS).await;
    rush.use_rules(2).await;
    rig.yardstick("sale").await;
    rush.round(ON_SALE, rig.round).await;

    let (mut bare, mut few_rules, mut many_rules, mut refusals) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        bare.push(rig.yardstick("sale").await);
        rush.product.sql.run("vacuum analyze").await;
        rush.use_rules(2).await;
        few_rules.push(rush.round(ON_SALE, rig.round).await);
        rush.use_rules(72).await;
        many_rules.push(rush.round(ON_SALE, rig.round).await);
        refusals.push(rush.round(SOLD_OUT, rig.round).await);
    }
    rush.use_rules(2).await;
    let desk = rush.desk_round(rig.round).await;

    let yardstick = (median(bare), "yardstick");
    let rate = report("sale orders", &few_rules, yardstick);
    report("sale orders with 72 rules", &many_rules, (rate, "with 2"));
    report("sold-out refusals", &refusals, yardstick);
    println!("a desk write during the rush: p50 {:.1} ms, p99 {:.1} ms", desk.p50_ms, desk.p99_ms);
    println!("sale memory: {}", rush.product.peak_memory());
    rush.check(0).await;
}

/// The same rush on 100,000 orders and 20,000 members, and on ten times as many.
pub async fn growth(rig: &Rig) {
    let mut rushes = Vec::new();
    for (database, scale) in [("sale_small", 1), ("sale_large", 10)] {
        let rush = Rush::prepare(rig, database, 20_000 * scale).await;
        rush.use_rules(2).await;
        rush.product.sql.run(&format!("call bench.add_orders({})", 100_000 * scale)).await;
        rush.product.sql.run("vacuum analyze").await;
        rushes.push((rush, 100_000 * scale, Vec::new(), Vec::new()));
    }
    rushes[0].0.product.sql.run("checkpoint").await;
    for _ in 0..=ROUNDS {
        for (rush, _, orders, refusals) in &mut rushes {
            orders.push(rush.round(ON_SALE, rig.round).await);
            refusals.push(rush.round(SOLD_OUT, rig.round).await);
        }
    }

    let [(_, _, small_orders, small_refusals), (_, _, orders, refusals)] = &rushes[..] else { unreachable!() };
    let small = |rounds: &[Round]| (figure(&rounds[1..], |round| round.per_second), "at 100,000");
    report("sale orders at 1,000,000", &orders[1..], small(small_orders));
    report("sold-out refusals at 1,000,000", &refusals[1..], small(small_refusals));
    for (rush, loaded, ..) in &rushes {
        rush.check(*loaded).await;
    }
}
