//! The sync flags overwrite nothing in the catalogue that their caller has not seen.

use serde_json::{Value, json};

use crate::house::support::assert_names;
use crate::support::desk::{DOUBLE, Desk, TWIN, with};

const HOTEL: &str = "/v3/admin/resource/hotels/1";

async fn versions(desk: &Desk) -> Value {
    let hotel = desk.owner.get(HOTEL).await.ok();
    json!({"calendarVersion": desk.calendar(TWIN).await[0]["version"], "hotelVersion": hotel["version"]})
}

async fn colleague_sets(desk: &Desk, path: &str, day: i32, fields: Value) {
    desk.colleague.put(path, with(json!({"from": desk.date(day), "to": desk.date(day)}), fields)).await.ok();
}

async fn catalogue(desk: &Desk) -> String {
    let (night, hotel) = (desk.calendar(TWIN).await.remove(0), desk.owner.get(HOTEL).await.ok());
    format!("{} {} {}", night["protoPrice"], night["settlementPrice"], hotel["settleType"].as_str().unwrap())
}

#[tokio::test]
async fn each_path_refuses_each_flag_over_an_unseen_change_and_over_no_other() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 1)]).await[0];
    let terms = json!({"protoPrice": 333, "settlementPrice": 280, "settleType": "cash"});
    let flags = [("syncProtocolPrice", "协议价"), ("syncSettlementPrice", "结算价"), ("syncSettleType", "结算方式")];
    let all_flags = json!({"syncProtocolPrice": true, "syncSettlementPrice": true, "syncSettleType": true});

    for (path, other) in [("submit", 501), ("move", 502), ("edit", 503)] {
        let write = async |flags: &Value, seen: &Value| {
            let item = with(with(with(TWIN.on(1, 1), terms.clone()), flags.clone()), seen.clone());
            match path {
                "submit" => requirement.submit(&[item]).await,
                "move" => requirement.move_row(row, item).await,
                _ => requirement.edit_row(row, item).await,
            }
        };
        let colleague_changes_all = async || {
            colleague_sets(&desk, &TWIN.calendar_path(), 1, json!({"protoPrice": 400, "settlementPrice": 350})).await;
            desk.colleague.put(HOTEL, json!({"settleType": "company"})).await.ok();
        };

        let seen = versions(&desk).await;
        colleague_changes_all().await;
        let before = desk.fingerprint().await;
        for (flag, field) in flags {
            assert_names(&write(&json!({flag: true}), &seen).await.refused(100_003), &["房务二", field]);
        }
        assert_eq!(desk.fingerprint().await, before, "{path}");
        write(&json!({}), &seen).await.ok();
        assert_eq!(catalogue(&desk).await, "400.00 350.00 company", "{path}");

        write(&all_flags, &json!({})).await.ok();
        assert_eq!(catalogue(&desk).await, "333.00 280.00 cash", "{path} with no version");

        colleague_changes_all().await;
        let seen = versions(&desk).await;
        colleague_sets(&desk, &TWIN.calendar_path(), 1, json!({"total": other, "protoPrice": other})).await;
        colleague_sets(&desk, &TWIN.calendar_path(), 2, json!({"settlementPrice": other})).await;
        colleague_sets(&desk, &DOUBLE.calendar_path(), 1, json!({"settlementPrice": other})).await;
        desk.colleague.put(HOTEL, json!({"name": path})).await.ok();
        write(&json!({"syncSettlementPrice": true, "syncSettleType": true}), &seen).await.ok();
        assert_eq!(catalogue(&desk).await, format!("{other}.00 280.00 cash"), "{path}");
    }
}

#[tokio::test]
async fn a_submits_items_do_not_make_each_other_stale() {
    let desk = Desk::start().await;
    let synced = with(versions(&desk).await, json!({"settleType": "cash", "syncSettleType": true}));
    desk.claimed().await.place(&[with(TWIN.on(1, 1), synced.clone()), with(TWIN.on(2, 1), synced)]).await;
    assert_eq!(catalogue(&desk).await, "320.00 300.00 cash");
}

#[tokio::test]
async fn a_flag_alone_writes_back_only_a_price_that_was_seen_on_the_row() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 1)]).await[0];
    let flag = json!({"syncProtocolPrice": true});
    let seen = requirement.seen().await;
    requirement.edit_row(row, json!({"protoPrice": 999})).await.ok();
    assert_names(&requirement.edit_row(row, with(flag.clone(), seen)).await.refused(100_003), &["协议价"]);
    requirement.edit_row(row, with(flag, requirement.seen().await)).await.ok();
    assert_eq!(catalogue(&desk).await, "999.00 300.00 sign");
}
