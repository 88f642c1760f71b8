//! Who sees numbers and prices, and which reads are audited.

use reqwest::Method;
use serde_json::{Value, json};

use super::erasure::{BUYER, ID, PHONE, party, places_of, sell};
use crate::console::crawl::Visitor;
use crate::house::support::{Group, O, nights};
use crate::support::desk::{Desk, TWIN};
use crate::support::{Caller, Sql, holdfast, id, succeed};

#[tokio::test]
async fn a_database_reader_sees_no_number_though_an_earlier_release_admitted_them() {
    let desk = Desk::start().await;
    party(&desk).await.attach_receipt().await.ok();
    sell(&desk).await;
    let (reader, dumper) = (format!("{}_reader", desk.database.name), format!("{}_dumper", desk.database.name));
    let as_before = format!(
        "create role {reader}; create role {dumper}; grant usage on schema house, sale to {reader}, {dumper};
         grant select on core.installed_rules to {reader};
         grant select on house.guest, house.sold_night, house.receipt, sale.member to {reader};
         grant select on all tables in schema core, house to {dumper};
         update core.installed_rules set checksum = 'older'"
    );
    desk.sql.run(&as_before).await;
    let session = desk.database.connect().await;
    let numbers = format!("{ID}|{PHONE}|{BUYER}");
    assert!(places_of(&session, &numbers).await.len() >= 5);
    succeed(holdfast().arg("migrate").env("DATABASE_URL", &desk.database.url));

    session.run(&format!("analyze; set role {reader}")).await;
    assert_eq!(places_of(&session, &numbers).await, [""; 0]);
    assert_eq!(session.count(&format!("pg_stats s where s::text ~ '{numbers}'")).await, 0);
    assert!(session.refusal("select content from house.receipt").await.message().starts_with("permission denied"));
    assert_eq!(session.count("ops.guests where id_number = '**************1230' and phone = '*******0012'").await, 1);
    session.assert_invariants().await;
    session.run(&format!("set role {dumper}; table house.guest")).await;
}

/// Every GET of the API that the caller may make, with these values for its parameters, as one text.
async fn all_reads(desk: &Desk, caller: &Caller, order_no: &str) -> String {
    let mut seen = String::new();
    for (path, methods) in desk.openapi().await["paths"].as_object().unwrap() {
        let fill = |part| match part {
            "{orderNo}" => order_no,
            _ if part.starts_with('{') => "1",
            _ => part,
        };
        if methods.get("get").is_some() {
            let path = path.split('/').map(fill).collect::<Vec<_>>().join("/");
            for (from, to) in [(desk.date(1), desk.date(3)), ("2090-01-01".into(), "2090-01-20".into())] {
                let request = caller.request(Method::GET, &format!("{path}?hotelId=1&from={from}&to={to}"));
                seen += &format!("\n{path} {}", request.send().await.unwrap().text().await.unwrap());
            }
        }
    }
    seen
}

async fn all_pages(caller: &Caller) -> String {
    Visitor::new(caller).crawl(|_| 2).await.iter().map(|page| page.html.as_str()).collect()
}

#[track_caller]
fn assert_lacks(seen: &str, text: &str) {
    assert_eq!(seen.lines().find(|line| line.contains(text)), None);
}

#[tokio::test]
async fn finance_neither_sees_a_buyers_phone_nor_finds_an_order_by_it() {
    let desk = Desk::start().await;
    sell(&desk).await;
    let (finance, revenue) = (desk.user("finance").await, desk.user("revenue").await);
    let order_no: String = desk.sql.value("select order_no from sale.room_order where kind <> 'TEST'").await;
    let complaint = json!({"text": format!("请回电 {BUYER}")});
    revenue.post(&format!("/v3/admin/sale/orders/{order_no}/complaints"), complaint).await.ok();

    let seen = all_reads(&desk, &finance, &order_no).await + &all_pages(&finance).await;
    assert_lacks(&seen, BUYER);
    assert!(seen.contains("请回电 *******0002") && seen.contains(r#""phone":"*******0002""#));
    let books: String =
        desk.sql.value(&format!("select sale.export_books({}, core.today(), core.today())::text", finance.id)).await;
    assert!(books.contains(&order_no) && !books.contains(BUYER));

    let by_phone = format!("/v3/admin/sale/orders?keyword={BUYER}");
    assert_eq!(finance.get(&by_phone).await.ok()["total"], 0);
    assert_eq!(revenue.get(&by_phone).await.ok()["records"][0]["phone"], BUYER);
}

#[tokio::test]
async fn order_entry_sees_no_cost_and_is_not_told_that_there_is_none() {
    let desk = Desk::start().await;
    for day in 1..=3 {
        desk.set_night(TWIN, day, json!({"protoPrice": 987.61, "settlementPrice": 876.51})).await.ok();
    }
    let group = Group::claimed(&desk, 1).await;
    group.plan(&desk.owner, TWIN, 1..=3).await.ok();
    let inquiry = group.post(&desk.owner, "/inquiries", json!({"hotelId": TWIN.hotel})).await.ok();
    let order = &group.members[0];
    order.reply(&inquiry, json!({"reply": "PRICE", "price": 765.41})).await.ok();
    order.confirm(1).await.ok();
    let prices = ["987.61", "876.51", "765.41", "1530.82"];
    let lead = all_reads(&desk, &desk.user("lead").await, "-").await;
    assert!(prices.iter().all(|price| lead.contains(price)) && !lead.contains(r#""pricesHidden":true"#));

    let entered = order.by(&desk.entry);
    let revision = json!({"startDate": desk.date(2), "nights": nights(&["丽江"], 2)});
    let previews = [
        entered.on_order("/revise?preview=true", revision.clone()).await.ok(),
        group.post(&desk.entry, "/revise?preview=true", revision).await.ok(),
    ];
    assert!(previews.iter().all(|preview| preview["pricesHidden"] == true && preview["lost"][0].is_object()));
    let pages = all_pages(&desk.entry).await;
    assert!(pages.contains("当前角色不显示") && pages.contains("请核对后签字"));
    let seen = all_reads(&desk, &desk.entry, "-").await + &pages + &Value::from(previews.to_vec()).to_string();
    for text in prices.into_iter().chain(["缺价格", "请报价", "¥"]) {
        assert_lacks(&seen, text);
    }
    let read = entered.read().await;
    assert_eq!((&read["pricesHidden"], &read["totalCost"]), (&json!(true), &Value::Null));
    let text = desk.entry.get(&format!("{O}/inquiries/{}", id(&inquiry["inquiryId"]))).await.ok()["text"].take();
    assert!(text.as_str().unwrap().contains("标间 2 间,签单"), "{text}");

    let typed = r#"{"remark": "\"price\": 5", "price": 5}"#;
    let hidden: Value = desk.sql.value(&format!("select house.priced_for('ORDER_ENTRY', '{typed}')")).await;
    assert_eq!(hidden, json!({"remark": "\"price\": 5", "price": null, "pricesHidden": true}));
}

async fn disclosures(sql: &Sql) -> Vec<Value> {
    sql.rows("select actor, op_type, subject_kind, detail from ops.audit where op_type ~ '_NUMBERS' order by id").await
}

#[tokio::test]
async fn each_bulk_read_of_unmasked_numbers_leaves_one_audit_row() {
    let desk = Desk::start().await;
    let order = party(&desk).await;
    let before = order.read().await;
    let nights = format!("hotelId=1&from={}&to={}", desk.date(1), desk.date(3));
    let addresses = [
        order.path("/rooming/export"),
        format!("{O}/export/rooming-list?{nights}"),
        format!("{O}/hotels/1/rooming?{nights}"),
        format!("/hotels/1/guests?{nights}"),
    ];
    for username in ["lead", "finance", "entry"] {
        let visitor = Visitor::new(&desk.user(username).await);
        for address in &addresses {
            assert_eq!(visitor.open(address).await.status, 200);
        }
    }

    let counts = json!({"idNumberCount": 2, "phoneCount": 1, "orderNos": [before["orderNo"]]});
    let of_hotel = crate::support::desk::with(counts.clone(), json!({"from": desk.date(1), "to": desk.date(3)}));
    let row = |op, kind, detail| json!({"actor": "entry", "op_type": op, "subject_kind": kind, "detail": detail});
    let expected = [
        row("EXPORT_NUMBERS", "order_guests", &counts),
        row("EXPORT_NUMBERS", "hotel_guests", &of_hotel),
        row("READ_NUMBERS", "hotel_guests", &of_hotel),
        row("READ_NUMBERS", "hotel_guests", &of_hotel),
    ];
    assert_eq!(disclosures(&desk.sql).await, expected);
    assert_eq!(order.read().await["version"], before["version"]);
}
