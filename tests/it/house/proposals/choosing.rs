//! What is proposed, and the reasons given.

use serde_json::json;

use super::{TOWN, amount, change_hotel, hotel, order, outline, outlines, proposal, proposals};
use crate::house::support::{Group, O, assert_names, nights};
use crate::support::desk::{Desk, INN, TWIN};

#[tokio::test]
async fn the_order_with_fewer_choices_gets_the_cheaper_hotel_and_a_third_is_on_request() {
    let desk = Desk::start().await;
    hotel(&desk, "A", TOWN, 3, 200, 9).await;
    change_hotel(&desk, hotel(&desk, "B", TOWN, 4, 350, 2).await, "preference = 'PREFERRED'").await;
    hotel(&desk, "C", TOWN, 4, 390, 2).await;
    let wanting = |budget| order(&desk, 1, json!({"grade": 4, "budget": budget, "rooms": "2标"}));
    let (x, y, third) = (wanting(400).await, wanting(360).await, wanting(400).await);

    let before = desk.fingerprint().await;
    let alone = proposal(&x).await;
    assert_eq!(outline(&alone), "B×1");
    assert_eq!(alone["stays"][0]["reason"], "库存够住；4 星；优先合作；比下一家便宜 80 元");
    assert_eq!(alone["stays"][0]["runnersUp"][0]["reason"], "库存够住；4 星；比首选贵 80 元");
    let english = x.get("/proposal?language=en").await.ok();
    assert_eq!(english["stays"][0]["reason"], "our allotment covers it; 4-star; preferred; 80 less than the next");

    let together = proposals(&desk, &[&x, &y]).await;
    assert_eq!(outlines(&together), ["C×1", "B×1"]);
    assert_eq!(amount(&together["totalCost"]), 1480.0);
    assert_eq!(outlines(&proposals(&desk, &[&x, &y, &third]).await), ["C×1", "B×1", "B?×1"]);
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn an_order_with_no_wants_gets_the_cheapest_rooms_and_covered_nights_are_left_alone() {
    let desk = Desk::start().await;
    let order = desk.claimed().await;
    let first = proposal(&order).await;
    assert_eq!((outline(&first).as_str(), amount(&first["totalCost"])), ("雪松客栈×3", 1440.0));

    order.place(&[TWIN.on(1, 2), TWIN.on(2, 1)]).await;
    let rest = proposal(&order).await;
    assert_eq!(outline(&rest), "-×1 雪松客栈×1");
    assert_names(rest["stays"][0]["reason"].as_str().unwrap(), &["已订了一部分"]);
    order.submit(rest["items"].as_array().unwrap()).await.ok();
    assert_eq!((desk.held(TWIN).await, desk.held(INN).await), (vec![2, 1, 0], vec![0, 0, 2]));

    order.by(&desk.entry).cancel_order().await.ok();
    let cancelled = proposal(&order).await;
    assert_eq!((&cancelled["open"], outline(&cancelled).as_str()), (&json!(false), ""));
}

#[tokio::test]
async fn a_stay_with_no_hotel_says_what_stopped_it_and_a_neighbour_counts_only_then() {
    let desk = Desk::start().await;
    hotel(&desk, "A", TOWN, 3, 200, 9).await;
    let dear = hotel(&desk, "B", TOWN, 4, 500, 9).await;
    let order = order(&desk, 2, json!({"grade": 4, "budget": 400})).await;
    let stopped = proposal(&order).await;
    assert_eq!((outline(&stopped).as_str(), &stopped["items"]), ("-×2", &json!([])));
    assert_eq!(stopped["stays"][0]["reason"], "没有合适的酒店：1 家星级不够或未评级，1 家超出预算");

    hotel(&desk, "N", "示例邻镇", 4, 300, 9).await;
    let towns = format!(
        "insert into stock.town (name) values ('{TOWN}'), ('示例邻镇');
         insert into stock.town_name (town_id, name) select id, name from stock.town;
         insert into stock.town_neighbour select min(id), max(id) from stock.town"
    );
    desk.sql.corrupt(&towns).await;
    let nearby = proposal(&order).await;
    assert_eq!((outline(&nearby).as_str(), &nearby["doubtful"]), ("N×2", &json!(true)));
    for day in [1, 2] {
        desk.set_night(dear, day, json!({"settlementPrice": 400, "total": 0})).await.ok();
    }
    assert_eq!(outline(&proposal(&order).await), "B?×2");
}

#[tokio::test]
async fn a_hotel_that_answered_full_is_out_for_those_nights_for_three_days() {
    let desk = Desk::start().await;
    let (refused, other) = (desk.claimed().await, desk.claimed().await);
    refused.place(&[INN.on(2, 2)]).await;
    refused.reply(&refused.ask(INN).await.ok(), json!({"reply": "FULL"})).await.ok();
    assert_eq!(outline(&proposal(&refused).await), "云杉酒店×3");
    refused.move_row(desk.sql.value("select id from house.assignment").await, TWIN.on(2, 2)).await.ok();
    assert_eq!(outline(&proposal(&other).await), "云杉酒店×3");
    let first_night = desk.enter(json!({"nights": nights(&["丽江"], 2)})).await;
    assert_eq!(outline(&proposal(&first_night).await), "雪松客栈×1");

    desk.sql.advance_clock("73 hours").await;
    assert_eq!(outline(&proposal(&other).await), "雪松客栈×3");
}

#[tokio::test]
async fn a_hotel_that_finds_rooms_after_all_is_in_again() {
    let desk = Desk::start().await;
    let (asking, other) = (desk.claimed().await, desk.claimed().await);
    asking.place(&[INN.on(2, 1)]).await;
    let inquiry = asking.ask(INN).await.ok();
    for (reply, proposed) in [("FULL", "云杉酒店×3"), ("YES", "雪松客栈×3")] {
        asking.reply(&inquiry, json!({"reply": reply})).await.ok();
        assert_eq!(outline(&proposal(&other).await), proposed);
    }
}

#[tokio::test]
async fn a_group_gets_one_hotel_for_all_its_rooms_at_the_group_price() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 2).await;
    desk.enter(json!({"departureCode": group.code, "rooms": "1标1大"})).await;
    desk.sql
        .corrupt(&format!("update stock.price set group_price = 200 where room_type_id = {}", TWIN.room_type))
        .await;
    let shown = desk.owner.get(&group.path("/proposal")).await.ok();
    assert_eq!((outline(&shown).as_str(), amount(&shown["totalCost"])), ("云杉酒店×3", 3.0 * (5.0 * 200.0 + 360.0)));

    desk.set_night(TWIN, 3, json!({"total": 4})).await.ok();
    group.post(&desk.owner, "/proposal/accept", shown.clone()).await.refused(809010);
    assert_eq!(desk.sql.count("house.assignment").await, 0);
    desk.set_night(TWIN, 3, json!({"total": 5})).await.ok();
    group.post(&desk.owner, "/proposal/accept", shown.clone()).await.ok();
    assert_eq!(desk.held(TWIN).await, [5, 5, 5]);
    assert_eq!(desk.sql.count("house.assignment where settlement_price = 200").await, 9);
    group.post(&desk.owner, "/proposal/accept", shown).await.refused(100003);
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_call_past_its_limit_is_refused_with_the_limit() {
    let desk = Desk::start().await;
    let send = |path, count: i32| {
        desk.owner.post(&format!("{O}/{path}"), json!({"requirementIds": Vec::from_iter(1..=count)}))
    };
    assert_names(&send("proposals", 2001).await.refused(809300), &["2000", "2001"]);
    assert_names(&send("claims", 201).await.refused(809300), &["200", "201"]);
    send("proposals", 2000).await.refused(100001);
    send("proposals", 0).await.refused_for("requirementIds");
}
