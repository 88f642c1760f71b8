//! Lists and searches at a million assignments, against the same at 100,000.

use std::time::Instant;

use serde_json::Value;

use crate::load::Connection;
use crate::rig::{Product, Rig, median};

/// Of four rows each, but for the 750 in the pool.
pub const ORDERS: [u32; 2] = [25_750, 250_750];
/// Each figure is the median of this many requests, taken in turns between the two sizes.
const REQUESTS: usize = 15;

struct Desk {
    _product: Product,
    connection: Connection,
    queries: Vec<(&'static str, String)>,
}

pub async fn run(rig: &Rig) {
    let (small, large) = tokio::join!(Desk::load(rig, ORDERS[0]), Desk::load(rig, ORDERS[1]));
    let mut desks = [small, large];
    for query in 0..desks[0].queries.len() {
        let (mut times_ms, mut totals) = ([Vec::new(), Vec::new()], [Value::Null, Value::Null]);
        for _ in 0..REQUESTS {
            for (size, desk) in desks.iter_mut().enumerate() {
                let (time_ms, total) = desk.time(query).await;
                times_ms[size].push(time_ms);
                totals[size] = total;
            }
        }
        let ([small_ms, large_ms], name) = (times_ms.map(median), desks[0].queries[query].0);
        let found =
            if totals[0].is_null() { String::new() } else { format!("; {} and {} found", totals[0], totals[1]) };
        println!("search, {name}: {small_ms:.1} ms, then {large_ms:.1} ms, ratio {:.2}{found}", large_ms / small_ms);
    }
}

/// The SQL that makes a desk of this size.
pub fn data(hotels: u32, orders: u32) -> String {
    format!("set bench.hotels = {hotels}; set bench.orders = {orders}; {}", include_str!("search_data.sql"))
}

impl Desk {
    async fn load(rig: &Rig, orders: u32) -> Self {
        let product = rig.product(&format!("search_{orders}"), "").await;
        product.sql.run(&data(150, orders)).await;
        product.sql.run("vacuum analyze").await;

        // The same order at both sizes: the 10,000th from the newest.
        let id = orders - 10_000;
        let facts = format!(
            "select array[order_no, name, phone, start_date::text] from house.tour_order o
             join house.guest g on g.order_id = o.id join house.requirement r on r.order_id = o.id
             where o.id = {id} order by g.id limit 1"
        );
        let [order_no, guest, phone, date] = product.sql.value::<Vec<String>>(&facts).await.try_into().unwrap();
        let find = |field: &str, value: &str| {
            let value: String = form_urlencoded::byte_serialize(value.as_bytes()).collect();
            format!("hotel-requirements?{field}={value}")
        };
        let queries = vec![
            ("the pool", find("scope", "pool")),
            ("my open orders", find("scope", "mine") + "&status=PROCESSING"),
            ("all my orders", find("scope", "mine")),
            ("all orders", find("scope", "all")),
            ("arrivals of a day", find("from", &date) + "&to=" + &date),
            ("order number", find("keyword", &order_no)),
            ("part of an order number", find("keyword", &order_no[4..])),
            ("guest", find("keyword", &guest)),
            ("given name", find("keyword", &guest.chars().skip(1).collect::<String>())),
            ("phone", find("keyword", &phone)),
            ("night", find("stayDate", &date)),
            ("city", find("city", "城市3")),
            ("hotel", find("hotelId", "7")),
            ("hotel and night", find("stayDate", &date) + "&hotelId=7"),
            ("history", format!("hotel-requirements/{id}/history")),
            ("candidates", format!("hotel-requirements/{id}/candidates")),
            ("to-do list", "todos".into()),
            ("board", "board".into()),
            ("short nights", "short-nights".into()),
            ("surplus rooms", "surplus-rooms".into()),
            ("statements", format!("statements?month={}", &date[..7])),
            ("one statement", format!("hotels/7/statement?month={}", &date[..7])),
            ("a hotel's rooming list", format!("hotels/7/rooming?from={date}&to={date}")),
        ];
        let connection = Connection::open(product.server.address(), &product.sign_in("coordinator1").await).await;
        Self { _product: product, connection, queries }
    }

    async fn time(&mut self, query: usize) -> (f64, Value) {
        let (path, started) = (format!("/v3/admin/order/{}", self.queries[query].1), Instant::now());
        let reply = self.connection.send("GET", &path, "").await;
        let time_ms = started.elapsed().as_secs_f64() * 1000.0;
        let reply: Value = serde_json::from_str(reply).unwrap();
        assert_eq!(reply["code"], 200, "{path}: {reply}");
        (time_ms, reply["data"]["total"].clone())
    }
}
