//! The calendar, accounts and settings refuse a write that would undo what its caller has not seen.

use serde_json::{Value, json};

use crate::support::desk::{DOUBLE, Desk, TWIN, with};

async fn version(desk: &Desk) -> Value {
    desk.calendar(TWIN).await[0]["version"].clone()
}

fn range(desk: &Desk, from: i32, to: i32, fields: Value) -> Value {
    with(json!({"from": desk.date(from), "to": desk.date(to)}), fields)
}

#[tokio::test]
async fn a_calendar_write_is_stale_only_where_the_same_night_and_field_changed() {
    let desk = Desk::start().await;
    let path = TWIN.calendar_path();
    let seen = version(&desk).await;
    let hotel = format!("/v3/admin/resource/hotels/1/calendar?from={0}&to={0}", desk.date(1));
    assert_eq!(desk.owner.get(&hotel).await.ok()[0]["version"], seen);
    let write =
        |from, to, fields| desk.owner.put(&path, with(range(&desk, from, to, fields), json!({"version": seen})));

    // The total is written as it was, which changes nothing.
    desk.colleague.put(&path, range(&desk, 2, 2, json!({"stopSell": true, "protoPrice": 400, "total": 10}))).await.ok();
    desk.colleague.put(&DOUBLE.calendar_path(), range(&desk, 1, 3, json!({"total": 2}))).await.ok();
    let before = desk.fingerprint().await;
    let message = write(1, 3, json!({"stopSell": false, "total": 8})).await.refused(100_003);
    assert!(["房务二", "销售状态", &desk.date(2)].iter().all(|part| message.contains(part)), "{message}");
    write(1, 3, json!({"unset": ["protoPrice"]})).await.refused(100_003);
    assert_eq!(desk.fingerprint().await, before);

    write(1, 3, json!({"total": 8})).await.ok();
    write(3, 3, json!({"protoPrice": 333})).await.ok();
    let weekday = desk.date(1).parse::<jiff::civil::Date>().unwrap().weekday().to_monday_one_offset();
    write(1, 3, json!({"protoPrice": 311, "weekdays": [weekday]})).await.ok();
    let nights = desk.calendar(TWIN).await;
    let terms = |night: &Value| format!("{} {} {}", night["total"], night["protoPrice"], night["stopSell"]);
    assert_eq!(nights.iter().map(terms).collect::<Vec<_>>(), ["8 311.00 false", "8 400.00 true", "8 333.00 false"]);

    // A night that had no row when it was read.
    desk.colleague.put(&path, range(&desk, 900, 900, json!({"total": 4}))).await.ok();
    write(899, 901, json!({"total": 5})).await.refused(100_003);
}

#[tokio::test]
async fn a_booking_makes_the_calendar_stale_only_by_what_it_writes_back() {
    let desk = Desk::start().await;
    let seen = version(&desk).await;
    let agreed =
        json!({"settlementPrice": 280, "syncSettlementPrice": true, "settleType": "cash", "syncSettleType": true});
    desk.claimed().await.place(&[with(TWIN.on(2, 2), agreed)]).await;
    let write =
        |fields| desk.colleague.put(&TWIN.calendar_path(), with(range(&desk, 1, 3, fields), json!({"version": seen})));
    assert!(write(json!({"settlementPrice": 310})).await.refused(100_003).contains(&desk.date(2)));
    write(json!({"total": 9, "protoPrice": 330})).await.ok();
    let synced = "select detail -> 'changed' from core.audit where op_type = 'SYNC_SETTLE_TYPE'";
    assert_eq!(desk.sql.value::<Value>(synced).await, json!(["settleType"]));
}

#[tokio::test]
async fn a_write_that_names_nothing_or_matches_nothing_is_refused() {
    let desk = Desk::start().await;
    let before = desk.fingerprint().await;
    let write = |fields| desk.owner.put(&TWIN.calendar_path(), range(&desk, 1, 1, fields));
    write(json!({"stop_sell": true})).await.refused_for("stopSell");
    write(json!({"unset": []})).await.refused_for("total");
    let next_day = desk.date(2).parse::<jiff::civil::Date>().unwrap().weekday().to_monday_one_offset();
    write(json!({"total": 3, "weekdays": [next_day]})).await.refused_for("weekdays");
    let user = format!("/v3/admin/users/{}", desk.owner.id);
    desk.admin.put(&user, json!({"display_name": "改名"})).await.refused_for("displayName");
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn an_account_is_stale_by_field_and_the_settings_by_name() {
    let desk = Desk::start().await;
    let user = format!("/v3/admin/users/{}", desk.entry.id);
    let seen = desk.admin.get("/v3/admin/users?keyword=entry").await.ok()["records"][0]["version"].take();
    desk.admin.put(&user, json!({"role": "FINANCE"})).await.ok();
    let message = desk.admin.put(&user, json!({"role": "ORDER_ENTRY", "version": seen})).await.refused(100_003);
    assert!(message.contains("管理员") && message.contains("角色"), "{message}");
    desk.admin.put(&user, json!({"displayName": "改名", "version": seen})).await.ok();

    let seen = desk.admin.get("/v3/admin/settings").await.ok()[0]["version"].take();
    desk.sql.set("sale.stuck_after", "3h").await;
    let set = |name| desk.admin.put("/v3/admin/settings", json!({"name": name, "value": "1h", "version": seen}));
    assert!(set("sale.stuck_after").await.refused(100_003).contains("sale.stuck_after"));
    set("sale.stable_period").await.ok();
}
