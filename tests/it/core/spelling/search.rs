use serde_json::{Value, json};

use crate::house::support::{O, nights, pick};
use crate::support::Caller;
use crate::support::desk::{Desk, TWIN};

async fn found(caller: &Caller, path: &str, filter: &str, text: &str, field: &str) -> String {
    let page = caller.get(&format!("{path}?{filter}={}", text.replace('+', "%2B"))).await.ok();
    let records = page["records"].as_array().unwrap();
    records.iter().map(|record| record[field].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn an_order_is_found_however_the_keyword_is_spelled() {
    let desk = Desk::start().await;
    let guests = json!([{"name": "张 三", "phone": "199 0000 0012"}, "José", "Mary-Jane"]);
    let first = desk.enter(json!({"orderNo": "ＹＮ－1", "guests": guests, "nights": nights(&["丽江市"], 2)})).await;
    let guests = json!([{"name": "李四", "phone": "+86 199-0000-0013"}, "Rene"]);
    desk.enter(json!({"orderNo": "B2", "guests": guests, "departureCode": "Tuan 7"})).await;
    desk.enter(json!({"orderNo": "C3", "nights": nights(&["大理"], 1)})).await;
    first.claim().await.ok();
    let row = first.place(&[TWIN.on(1, 2)]).await[0];
    first.confirm(1).await.ok();
    first.edit_row(row, json!({"confirmationNo": "HX-20311"})).await.ok();

    for (filter, texts, expected) in [
        ("keyword", "张三|张　三|jose|JOSÉ|Jose\u{301}|mary jane|yn-1|-1|hx20311|ＨＸ－20311", "ＹＮ－1"),
        ("keyword", "19900000012|+8619900000012|199-0000-0012", "ＹＮ－1"),
        ("keyword", "李 四|René|19900000013|0086 199 0000 0013|tuan7|ｂ２", "B2"),
        ("keyword", "张四|19900000014|hx2031|.|\u{200b}", ""),
        ("city", "丽江|丽江市|丽 江", "ＹＮ－1 B2"),
        ("city", "大理市", "C3"),
    ] {
        for text in texts.split('|') {
            let orders = found(&desk.owner, &format!("{O}/hotel-requirements"), filter, text, "orderNo").await;
            assert_eq!(orders, expected, "{filter}={text}");
        }
    }
    assert_eq!(desk.sql.value::<i64>("select ops.requirement_id('yn-1')").await, first.id);
}

#[tokio::test]
async fn hotels_candidates_and_drivers_are_found_by_the_same_rule() {
    let desk = Desk::start().await;
    let candidates = async |city: &str| -> Value {
        let order = desk.enter(json!({"nights": nights(&[city], 1)})).await;
        pick(&order.get("/candidates").await.ok()[0]["candidates"], "roomTypeId")
    };
    let usual = candidates("丽江").await;
    assert_ne!(usual, json!([]));
    assert_eq!(candidates("丽江市").await, usual);

    let hotels = "/v3/admin/resource/hotels";
    desk.owner.post(hotels, json!({"name": "示例酒店（东门）", "city": "昭通市", "settleType": "sign"})).await.ok();
    for (filter, text) in [("city", "昭通"), ("keyword", "示例 酒店(东门"), ("keyword", "酒店东门")] {
        assert_eq!(found(&desk.owner, hotels, filter, text, "name").await, "示例酒店（东门）", "{text}");
    }

    let (manager, drivers) = (desk.user("fleet").await, "/admin/fleet/drivers");
    manager.post(drivers, json!({"name": "王 五", "phone": "19900000021"})).await.ok();
    manager.post(drivers, json!({"name": "赵六", "phone": "19900000022"})).await.ok();
    for text in ["王五", "+86 199 0000 0021", "0000-0021"] {
        assert_eq!(found(&manager, drivers, "keyword", text, "name").await, "王 五", "{text}");
    }
}

#[tokio::test]
async fn every_search_goes_by_its_index() {
    let desk = Desk::start().await;
    desk.sql
        .corrupt(
            "insert into house.tour_order (order_no, created_by, created_at)
             select 'YN-' || n, 0, now() from generate_series(1, 5000) n;
             insert into house.guest (order_id, name, phone)
             select id, chr(20000 + id::int), 19900000000 + id from house.tour_order;
             insert into house.requirement (order_id, start_date, night_count, departure_code, cities)
             select id, '2090-01-01', 1, 'G' || id, array['城' || id] from house.tour_order;
             insert into house.assignment (requirement_id, hotel_id, room_type_id, created_at, stay_date, room_count,
               deduct_inventory, room_category, settle_type, confirmation_no)
             select id, 1, 1, now(), start_date, 1, false, '标间', 'sign', 'C' || id from house.requirement",
        )
        .await;
    desk.sql.run("analyze").await;
    let sql = desk.database.connect().await;
    sql.run(
        "begin; select house.orders_matching('yn-4321'), house.orders_matching('丰'), house.order_id('yn-7'),
           house.stored_departure_code('g7'), house.list_requirements(0, p_city => '城7市')",
    )
    .await;
    let scans =
        "select coalesce(sum(seq_tup_read), 0)::bigint from pg_stat_xact_user_tables where schemaname = 'house'";
    assert!(sql.value::<i64>(scans).await < 100);
    let indexes = "one_order_per_number order_by_trigram order_by_character guest_by_character guest_by_phone \
        requirement_cities_idx requirement_by_departure row_by_confirmation";
    for index in indexes.split(' ') {
        let used = format!("select pg_stat_get_xact_numscans('house.{index}'::regclass) > 0");
        assert!(sql.value::<bool>(&used).await, "{index}");
    }
}
