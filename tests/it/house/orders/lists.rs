//! Search, history and candidates.

use serde_json::json;

use crate::house::support::{Group, O, nights, pick};
use crate::support::desk::{DOUBLE, Desk, INN, TWIN, with};

#[tokio::test]
async fn search_finds_by_guest_order_number_hotel_and_date() {
    let desk = Desk::start().await;
    let guests = json!([{"name": "示例三丰", "phone": "10000001234"}, "Example Guest"]);
    let confirmed = desk.enter(json!({"orderNo": "YN-100%", "guests": guests})).await;
    let inquiring = desk.enter(json!({"orderNo": "yn-1001", "guests": ["示例丰三"], "startDate": desk.date(3)})).await;
    desk.enter(json!({"orderNo": "X_1", "departureCode": "D1", "nights": nights(&["大理"], 1)})).await;
    for requirement in [&confirmed, &inquiring] {
        requirement.claim().await.ok();
    }
    confirmed.book(TWIN).await;
    confirmed.finalize().await.ok();
    inquiring.place(&[TWIN.on(1, 1), INN.on(2, 1)]).await;
    inquiring.by(&desk.entry).revise(&desk.date(3), &["丽江", "丽江"]).await.ok();

    for (query, expected) in [
        ("keyword=YN-100".into(), "YN-100% yn-1001"),
        ("keyword=100%25".into(), "YN-100%"),
        ("keyword=_".into(), "X_1"),
        ("keyword=%5C".into(), ""),
        ("keyword=三丰".into(), "YN-100%"),
        ("keyword=丰".into(), "YN-100% yn-1001"),
        ("keyword=le+GUEST".into(), "YN-100%"),
        ("keyword=10000001234".into(), "YN-100%"),
        ("keyword=1000000123".into(), ""),
        ("keyword=D1".into(), "X_1"),
        ("city=大理".into(), "X_1"),
        ("hotelId=1".into(), "YN-100% yn-1001"),
        ("hotelId=2".into(), "yn-1001"),
        ("status=VOIDED".into(), "yn-1001"),
        (format!("hotelId=1&stayDate={}", desk.date(2)), "YN-100%"),
        (format!("hotelId=1&stayDate={}", desk.date(4)), ""),
        (format!("stayDate={}", desk.date(3)), "YN-100% yn-1001"),
        (format!("stayDate={}", desk.date(4)), "yn-1001"),
    ] {
        let query: String = query;
        let page = desk.owner.get(&format!("{O}/hotel-requirements?{query}")).await.ok();
        let found: Vec<_> =
            page["records"].as_array().unwrap().iter().map(|r| r["orderNo"].as_str().unwrap()).collect();
        assert_eq!((found.join(" ").as_str(), &page["total"]), (expected, &json!(found.len())), "{query}");
    }
}

#[tokio::test]
async fn history_shows_each_row_as_it_then_was_across_revisions_and_removal() {
    let desk = Desk::start().await;
    let old = desk.claimed().await;
    let row = old.place(&[TWIN.on(1, 2)]).await[0];
    old.move_row(row, INN.on(2, 3)).await.ok();
    let inquiry = old.ask(INN).await.ok();
    old.reply(&inquiry, json!({"reply": "PRICE", "price": 250, "note": "旺季"})).await.ok();
    old.confirm(2).await.ok();
    old.transfer(desk.colleague.id, Some("换班")).await.ok();
    old.by(&desk.entry).revise(&desk.date(2), &["丽江"]).await.ok();
    old.by(&desk.colleague).delete_row(row).await.ok();

    let history = old.get("/history").await.ok();
    let entries = history["records"].as_array().unwrap().iter().rev();
    let told: Vec<_> = entries
        .map(|entry| {
            let rows = pick(&entry["rows"], "change hotelName roomCount settlementPrice");
            json!([entry["opType"], entry["actorName"], entry["note"], rows])
        })
        .collect();
    let expected = json!([
        ["CREATE_ORDER", "录单员", null, []],
        ["CLAIM", "房务一", null, []],
        ["SUBMIT", "房务一", null, [["PLACED", "云杉酒店", 2, 300]]],
        ["UPDATE_PLACEMENT", "房务一", null, [["BEFORE", "云杉酒店", 2, 300], ["PLACED", "雪松客栈", 3, 240]]],
        ["ASK_HOTEL", "房务一", null, [["ASKED", "雪松客栈", 3, 240]]],
        ["RECORD_REPLY", "房务一", "旺季", [["ANSWERED", "雪松客栈", 3, 240]]],
        ["CONFIRM_DAY", "房务一", null, [["BEFORE", "雪松客栈", 3, 240], ["CONFIRMED", "雪松客栈", 3, 250]]],
        ["TRANSFER", "房务一", "换班", []],
        ["REVISE_ORDER", "录单员", null, [["KEPT", "雪松客栈", 3, 250]]],
        ["DELETE_ASSIGNMENT", "房务二", null, [["REMOVED", "雪松客栈", 3, 250]]]
    ]);
    assert_eq!(json!(told), expected);
}

#[tokio::test]
async fn candidates_put_those_with_rooms_first_and_remember_use_and_refusal() {
    let desk = Desk::start().await;
    let past = desk.enter(json!({"startDate": desk.date(-31)})).await;
    past.claim().await.ok();
    past.place(&[with(TWIN.on(1, 1), json!({"deductInventory": false})), INN.on(2, 1)]).await;
    past.confirm(1).await.ok();
    past.reply(&past.ask(INN).await.ok(), json!({"reply": "FULL"})).await.ok();
    desk.set_night(INN, 2, json!({"total": 1})).await.ok();
    desk.set_night(DOUBLE, 2, json!({"releaseDays": 3})).await.ok();

    let requirement = desk.pooled().await;
    assert_eq!(requirement.get("/candidates").await.ok().as_array().unwrap().len(), 3);
    requirement.get("/candidates?dayNumber=4").await.refused(808102);
    let candidates = &requirement.get("/candidates?dayNumber=2").await.ok()[0]["candidates"];
    assert_eq!(
        pick(candidates, "hotelName settlementPrice bookable releaseDate lastUsedOn"),
        json!([
            ["云杉酒店", 300, 10, null, desk.date(-31)],
            ["雪松客栈", 300, 4, null, null],
            ["云杉酒店", 360, 4, desk.date(-1), desk.date(-31)],
            ["雪松客栈", 240, 1, null, null]
        ])
    );
    assert!(candidates[0]["lastRefusedAt"].is_null() && candidates[1]["lastRefusedAt"].is_string());
}

#[tokio::test]
async fn my_orders_has_my_groups_orders_and_the_pool_has_no_groups() {
    let desk = Desk::start().await;
    let (pooled, mine) = (desk.pooled().await.id, desk.claimed().await.id);
    let my_groups = Group::claimed(&desk, 1).await.members[0].id;
    let unclaimed_groups = Group::create(&desk, 1).await.members[0].id;
    assert_eq!(desk.owner.get(&format!("{O}/board")).await.ok()["poolCount"], 1);

    let browser =
        desk.anonymous().with_header("cookie", &format!("holdfast_session={}", desk.owner.token.as_ref().unwrap()));
    for (path, expected) in [
        ("/mine", vec![mine, my_groups]),
        ("/search?status=PROCESSING", vec![mine, my_groups]),
        ("/search?status=PENDING", vec![pooled]),
        ("/search?status=WITH_GROUP", vec![my_groups, unclaimed_groups]),
    ] {
        let page = browser.request(reqwest::Method::GET, path).send().await.unwrap().text().await.unwrap();
        let mut listed = vec![pooled, mine, my_groups, unclaimed_groups];
        listed.retain(|id| page.contains(&format!("href=\"/requirements/{id}\"")));
        assert_eq!(listed, expected, "{path}");
    }
}
