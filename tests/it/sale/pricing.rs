use fastrand::Rng;
use serde_json::json;

use super::*;

pub fn worked_example() -> Value {
    json!([
        {"type": "member_discount", "rate": 0.15},
        {"type": "channel_commission", "rate": 0.10},
        {"type": "breakfast", "amount": 50, "rate": 0.20},
        {"type": "transfer_subsidy", "amount": 80, "rate": 0.25},
        {"type": "city_bonus", "amount": 80, "when": {"fact": "hotel.city", "op": "=", "value": "北京"}},
        {"type": "tax", "tiers": [10, 15]}
    ])
}

#[tokio::test]
async fn the_worked_example_comes_to_890() {
    let shop = Shop::start().await;
    shop.change("/rules", json!({"pricing": worked_example()})).await.ok();
    let buyer = shop.buyer().await;
    let quote = shop.quote(&buyer, shop.stay(1, 2)).await.ok();
    assert_eq!(quote["total"].to_string(), "890.00");
    assert_eq!(column(&quote["lines"], "amount"), ["850.00", "-85.00", "160.00", "-60.00", "25.00"]);
    assert_eq!(
        column(&quote["lines"], "account")[..3],
        ["主营业务收入-客房收入", "销售费用-渠道佣金", "主营业务收入-餐饮收入"]
    );

    let order = order_no(shop.order(&buyer, with(shop.stay(1, 2), json!({"expectedTotal": "890"}))).await);
    assert_eq!(shop.change("/rules", json!({"pricing": []})).await.ok()["ruleVersion"], 3);
    let kept = shop.read(&order).await;
    assert_eq!((&kept["lines"], &kept["ruleVersion"]), (&quote["lines"], &json!(2)));
    assert_eq!(column(&shop.revenue.get(&shop.path("/rules")).await.ok()["records"], "ruleVersion"), ["3", "2", "1"]);
}

#[tokio::test]
async fn a_live_factor_or_a_new_rule_changes_the_price_on_every_instance_at_once() {
    let shop = Shop::start().await;
    let other = shop.another_instance();
    let buyer = shop.buyer().await.at(&other.base);
    let set_factor =
        async |value: &str| shop.revenue.put(&format!("{ADMIN}/factors/peak"), json!({"value": value})).await;
    let pricing = json!({"pricing": [{"type": "discount", "rate": "peak"}]});

    shop.change("/rules", pricing.clone()).await.refused_for("pricing[0].rate");
    set_factor("0.1").await.ok();
    shop.change("/rules", pricing).await.ok();
    assert_eq!(shop.quote(&buyer, shop.stay(1, 1)).await.ok()["total"].to_string(), "450.00");
    set_factor("0.125").await.ok();
    set_factor("1.5").await.refused_for("value");
    let stale = with(shop.stay(1, 1), json!({"expectedTotal": 450}));
    assert!(shop.order(&buyer, stale).await.refused(810_004).contains("437.50"));
    assert_eq!(shop.held().await, [0; 6]);
}

#[tokio::test]
async fn a_stay_that_subsidies_make_free_needs_no_payment() {
    let shop = Shop::with(&["payment"]).await;
    shop.change("/rules", json!({"pricing": [{"type": "city_bonus", "amount": 800}]})).await.ok();
    let order = order_no(shop.order(&shop.buyer().await, with(shop.stay(1, 1), json!({"expectedTotal": 0}))).await);
    let order = shop.read(&order).await;
    assert_eq!(column(&order["lines"], "amount"), ["500.00", "-800.00", "300.00"]);
    assert_eq!(order["status"], "PMS_CONFIRMING");
    assert_eq!(shop.sql.count("ops.sale_calls").await, 0);
    shop.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_faulty_step_is_refused_by_its_place() {
    let shop = Shop::start().await;
    for (step, named) in [
        (json!({"type": "gift"}), "pricing[1].type"),
        (json!({"type": "discount"}), "pricing[1].rate"),
        (json!({"type": "discount", "rate": 15}), "pricing[1].rate"),
        (json!({"type": "discount", "rate": true}), "pricing[1].rate"),
        (json!({"type": "breakfast", "amount": 1.234}), "pricing[1].amount"),
        (json!({"type": "city_bonus", "amount": "many"}), "pricing[1].amount"),
        (json!({"type": "tax", "tiers": []}), "pricing[1].tiers"),
        (json!({"type": "tax", "tiers": [1, null]}), "pricing[1].tiers"),
        (json!({"type": "tax", "tiers": [1], "when": {"fact": "moon", "op": "=", "value": 1}}), "pricing[1].when.fact"),
        (json!({"type": "tax", "tiers": [1], "when": {"fact": "payment.method", "op": "=", "value": "a"}}), "payment"),
        (json!("tax"), "pricing[1]"),
    ] {
        shop.change("/rules", json!({"pricing": [{"type": "discount", "rate": 0}, step]})).await.refused_for(named);
    }
}

fn yuan(fen: i64) -> String {
    format!("{}.{:02}", fen / 100, fen % 100)
}

/// `fen` times thousandths, rounded half up.
fn share(fen: i64, thousandths: i64) -> i64 {
    (fen * thousandths + 500) / 1000
}

/// Random steps, and what they come to in whole fen.
fn random_pricing(rng: &mut Rng, mut room: i64, nights: i64, guests: i64) -> (Vec<Value>, i64) {
    let (mut steps, mut rest) = (Vec::new(), 0);
    for _ in 0..rng.u8(..9) {
        let (amount, rate, second_tier) = (rng.i64(0..40_000), rng.i64(0..=1000), rng.i64(0..3000));
        let kind = rng.choice(["discount", "channel_commission", "breakfast", "transfer_subsidy", "city_bonus", "tax"]);
        match kind.unwrap() {
            "discount" => room = share(room, 1000 - rate),
            "channel_commission" => rest -= share(room, rate),
            "breakfast" => rest += share(amount * guests * nights, 1000 - rate),
            "transfer_subsidy" => rest -= share(amount, 1000 - rate),
            "city_bonus" => rest -= amount,
            _ => rest += amount + second_tier * (nights - 1),
        }
        let rate = format!("{}.{:03}", rate / 1000, rate % 1000);
        steps.push(
            json!({"type": kind, "amount": yuan(amount), "rate": rate, "tiers": [yuan(amount), yuan(second_tier)]}),
        );
    }
    (steps, (room + rest).max(0))
}

#[tokio::test]
async fn any_steps_give_lines_that_sum_to_a_total_that_integer_arithmetic_agrees_with() {
    let shop = Shop::start().await;
    shop.set_calendar(1, NIGHTS, json!({"listPrice": "333.33"})).await;
    let fen = |amount: &str| amount.replace('.', "").parse::<i64>().unwrap();
    let mut free_stays = 0;
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (nights, rooms, guests) = (rng.i32(1..=NIGHTS), rng.i32(1..=3), rng.i64(1..=5));
        let (pricing, total) = random_pricing(&mut rng, 33_333 * i64::from(nights * rooms), nights.into(), guests);
        let trial = with(shop.rooms(1, nights, rooms), json!({"guests": guests, "pricing": pricing}));
        let priced = shop.revenue.post(&shop.path("/explain"), trial).await.ok();

        assert_eq!(priced["total"].to_string(), yuan(total), "seed {seed}");
        assert_eq!(column(&priced["lines"], "amount").iter().map(|line| fen(line)).sum::<i64>(), total, "seed {seed}");
        free_stays += i32::from(total == 0);
    }
    assert!(free_stays > 0, "no seed reached the floor");
}
