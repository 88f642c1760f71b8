use serde_json::{Value, json};

use crate::support::desk::{DOUBLE, Desk, INN, TWIN, with};

fn terms(row: &Value) -> String {
    format!("{} {} {}", row["protoPrice"], row["settlementPrice"], row["settleType"].as_str().unwrap())
}

#[tokio::test]
async fn absent_terms_come_from_the_catalogue_and_are_snapshots() {
    let desk = Desk::start().await;
    desk.set_night(INN, 1, json!({"unset": ["settlementPrice"]})).await.ok();
    desk.set_night(INN, 2, json!({"unset": ["settlementPrice"]})).await.ok();
    desk.set_night(INN, 3, json!({"unset": ["protoPrice", "settlementPrice"]})).await.ok();
    let requirement = desk.claimed().await;
    let given = json!({"protoPrice": "0.1", "settlementPrice": 0, "settleType": "company"});
    let own_price = with(INN.on(2, 1), json!({"protoPrice": 199.99}));
    requirement.place(&[TWIN.on(1, 1), with(DOUBLE.on(1, 1), given), INN.on(1, 1), own_price, INN.on(3, 1)]).await;
    desk.set_night(TWIN, 1, json!({"protoPrice": 999})).await.ok();

    let found: Vec<String> = requirement.rows().await.iter().map(terms).collect();
    let expected =
        ["320.00 300.00 sign", "0.10 0.00 company", "260.00 260.00 cash", "199.99 199.99 cash", "null null cash"];
    assert_eq!(found, expected);

    requirement.place(&[TWIN.on(1, 1)]).await;
    assert_eq!(terms(&requirement.rows().await[0]), "999.00 300.00 sign", "a rewrite reads absent prices again");
}

#[tokio::test]
async fn sync_flags_write_back_only_what_was_given() {
    let desk = Desk::start().await;
    let other = desk.claimed().await;
    other.place(&[TWIN.on(1, 1)]).await;
    let requirement = desk.claimed().await;
    let flags = json!({"syncProtocolPrice": true, "syncSettlementPrice": true, "syncSettleType": true});
    let synced = with(with(TWIN.on(1, 1), flags), json!({"protoPrice": 333, "settleType": "cash"}));

    let before = desk.fingerprint().await;
    requirement.submit(&[synced.clone(), TWIN.on(2, 11)]).await.refused(809010);
    assert_eq!(desk.fingerprint().await, before);

    requirement.place(&[synced, with(TWIN.on(2, 1), json!({"protoPrice": 1}))]).await;
    let nights = desk.calendar(TWIN).await;
    let prices = nights.iter().map(|night| format!("{} {}", night["protoPrice"], night["settlementPrice"]));
    assert_eq!(prices.collect::<Vec<_>>(), ["333.00 300.00", "320.00 300.00", "320.00 300.00"]);
    assert_eq!(desk.sql.value::<String>("select settle_type from stock.hotel where id = 1").await, "cash");
    assert_eq!(terms(&other.rows().await[0]), "320.00 300.00 sign");
}

#[tokio::test]
async fn a_price_is_set_while_its_night_is_being_booked() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "0s").await;
    let submit = format!("house.submit({}, {}, '[{}]')", desk.owner.id, desk.claimed().await.id, TWIN.on(1, 1));
    let clerk = desk.database.connect().await;
    clerk.run(&format!("begin; select {submit}")).await;

    desk.set_night(TWIN, 1, json!({"protoPrice": 999})).await.ok();
    clerk.run("commit").await;
    let night = &desk.calendar(TWIN).await[0];
    assert_eq!((night["held"].as_i64(), night["protoPrice"].as_f64()), (Some(1), Some(999.0)));
}

#[tokio::test]
async fn editing_a_remark_leaves_an_unknown_price_unknown() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    desk.set_night(TWIN, 1, json!({"unset": ["protoPrice", "settlementPrice"]})).await.ok();
    let row = requirement.place(&[TWIN.on(1, 1)]).await[0];
    desk.set_night(TWIN, 1, json!({"protoPrice": 320})).await.ok();

    requirement.edit_row(row, json!({"remark": "高楼层"})).await.ok();
    assert_eq!(terms(&requirement.rows().await[0]), "null null sign");
}
