//! The sale's edits refuse to undo what their caller has not seen, and only that.

use serde_json::{Value, json};

use super::{ADMIN, Shop, column};
use crate::support::desk::with;
use crate::support::partner::{Manner, Service};

impl Shop {
    /// `{"version": …}`, from the place in a read's reply that `pointer` names.
    async fn seen(&self, path: &str, pointer: &str) -> Value {
        let read = self.revenue.get(&format!("{ADMIN}{path}")).await.ok();
        json!({"version": read.pointer(pointer).unwrap().as_str().unwrap()})
    }

    async fn seen_campaign(&self) -> Value {
        self.seen(&format!("/campaigns/{}", self.campaign), "/version").await
    }
}

#[tokio::test]
async fn each_part_of_a_campaign_is_stale_by_itself() {
    let shop = Shop::start().await;
    let colleague = shop.user("admin").await;
    let seen = shop.seen_campaign().await;
    let condition = json!([{"fact": "member.level", "op": ">=", "value": 3}]);
    let extras = json!([{"name": "早餐", "per": "STAY", "dailyQuota": 5}]);
    for (part, theirs, clashing, named, unrelated) in [
        ("", json!({"dailyLimit": 9}), json!({"unset": ["dailyLimit"]}), "每晚上限", json!({"name": "改名"})),
        ("/rules", json!({"eligibility": condition}), json!({"eligibility": []}), "购买条件", json!({"pricing": []})),
        ("/limits", json!({"extras": extras}), json!({"extras": []}), "随房附赠", json!({"hotels": []})),
    ] {
        colleague.put(&shop.path(part), theirs).await.ok();
        let message = shop.change(part, with(clashing, seen.clone())).await.refused(100_003);
        assert!(message.contains("管理员") && message.contains(named), "{message}");
        shop.change(part, with(unrelated, seen.clone())).await.ok();
        shop.change(part, json!({"share_percent": 5})).await.refused(400);
    }
    let read = shop.revenue.get(&shop.path("")).await.ok();
    assert_eq!((&read["eligibility"], &read["limits"]["extras"]), (&condition, &extras));

    let stage = |stage: &str| shop.revenue.post(&shop.path("/stage"), with(json!({"stage": stage}), seen.clone()));
    stage("CHANNEL").await.ok();
    stage("SEED").await.refused(100_003);
    shop.change("", with(json!({"sharePercent": 100}), seen.clone())).await.refused(100_003);
}

#[tokio::test]
async fn a_quota_is_stale_only_for_its_channel_and_nights() {
    let shop = Shop::start().await;
    let seen = shop.seen(&format!("/campaigns/{}/channel-stock", shop.campaign), "/records/0/version").await;
    let nights = |from, to| with(json!({"roomTypeId": 1, "from": shop.date(from), "to": shop.date(to)}), seen.clone());
    let set = |channel: &str, from, to| {
        shop.change("/channel-stock", with(nights(from, to), json!({"channel": channel, "quota": 7})))
    };
    shop.set_quota("direct", 2, 3, 4).await.ok();
    assert!(set("direct", 1, 2).await.refused(100_003).contains(&shop.date(2)));
    shop.revenue.post(&shop.path("/allocate"), seen.clone()).await.refused(100_003);
    set("ota", 1, 2).await.ok();
    set("direct", 4, 4).await.ok();
    shop.revenue.post(&shop.path("/allocate"), nights(5, 6)).await.ok();
    set("ota", 6, 6).await.refused(100_003);
}

#[tokio::test]
async fn adding_a_member_or_a_factor_overwrites_none_and_an_edit_is_stale_by_field() {
    let shop = Shop::start().await;
    let member = |fields| shop.admin("/members", with(json!({"phone": "19900000012"}), fields));
    let id = member(json!({"level": 4, "onlyNew": true})).await.ok()["memberId"].take();
    member(json!({"phone": "199 0000 0012", "level": 0, "onlyNew": true})).await.refused(810_009);
    assert_eq!(column(&shop.revenue.get(&format!("{ADMIN}/members")).await.ok()["records"], "level"), ["4"]);

    let seen = shop.seen("/members", "/records/0/version").await;
    let trusted = format!("{ADMIN}/members/{}/trusted", id.as_str().unwrap());
    member(json!({"level": 5, "facts": {"spa": 2}})).await.ok();
    member(with(json!({"level": 3}), seen.clone())).await.refused(100_003);
    member(with(json!({"facts": {"spa": 1}}), seen.clone())).await.refused(100_003);
    member(with(json!({"name": "示例", "facts": {"golf": 1}}), seen.clone())).await.ok();
    shop.revenue.put(&trusted, with(json!({"trusted": true}), seen.clone())).await.ok();
    shop.revenue.put(&trusted, with(json!({"trusted": false}), seen)).await.refused(100_003);

    let factor = |name: &str, fields| shop.revenue.put(&format!("{ADMIN}/factors/{name}"), fields);
    factor("a", json!({"value": 0.1, "onlyNew": true})).await.ok();
    factor("a", json!({"value": 0.9, "onlyNew": true})).await.refused(810_009);
    let seen = shop.seen("/factors", "/0/version").await;
    factor("b", json!({"value": 0.2})).await.ok();
    factor("a", with(json!({"value": 0.3}), seen.clone())).await.ok();
    factor("b", with(json!({"value": 0.4}), seen)).await.refused(100_003);
}

#[tokio::test]
async fn channels_and_blocked_fingerprints_take_a_version() {
    let shop = Shop::start().await;
    let channel = |code: &str, fields| shop.revenue.put(&format!("{ADMIN}/channels/{code}"), fields);
    let seen = shop.seen("/channels", "/records/0/version").await;
    channel("ota", json!({"own": true})).await.ok();
    channel("direct", with(json!({"own": true}), seen.clone())).await.refused(100_003);
    channel("direct", with(json!({"gmvWeight": 70}), seen)).await.ok();
    channel("direct", json!({"gmv_weight": 1})).await.refused_for("gmvWeight");

    let [first, second] = ["a", "b"].map(|digit| format!("{ADMIN}/blocked-fingerprints/{}", digit.repeat(32)));
    for path in [&first, &second] {
        shop.revenue.put(path, json!({"reason": "脚本"})).await.ok();
    }
    let seen = shop.seen("/blocked-fingerprints", "/records/0/version").await;
    shop.revenue.put(&first, json!({"reason": "已核实是黄牛"})).await.ok();
    let query = format!("?version={}", seen["version"].as_str().unwrap());
    shop.revenue.put(&first, with(json!({"reason": "可疑"}), seen)).await.refused(100_003);
    shop.revenue.delete(&format!("{first}{query}")).await.refused(100_003);
    shop.revenue.delete(&format!("{second}{query}")).await.ok();
}

#[tokio::test]
async fn an_order_that_was_paid_or_confirmed_unseen_is_not_cancelled() {
    let shop = Shop::with(&["payment"]).await;
    let order = shop.unpaid(shop.stay(1, 1)).await;
    let path = format!("/orders/{order}");
    let cancel = |seen| shop.admin(&format!("{path}/cancel"), with(json!({"reason": "未付款"}), seen));

    let unpaid = shop.seen(&path, "/version").await;
    shop.pay_online(&order).await;
    shop.wait_for(&order, "PMS_CONFIRMING").await;
    assert!(cancel(unpaid).await.refused(100_003).contains("已付款"));
    let paid = shop.seen(&path, "/version").await;
    shop.settle(&order, "confirm").await.ok();
    assert!(cancel(paid).await.refused(100_003).contains("已确认"));

    let confirmed = shop.seen(&path, "/version").await;
    shop.admin(&format!("{path}/complaints"), json!({"text": "要退"})).await.ok();
    assert_eq!(cancel(confirmed).await.ok()["status"], "CANCELLED");
}

#[tokio::test]
async fn a_hotel_is_reopened_only_from_the_suspension_that_was_seen() {
    let shop = Shop::with(&["pms.sim"]).await;
    shop.partner.always(Service::Reservations, Manner::Refuse);
    let trip = async || shop.wait_for(&shop.paid_by_hand(shop.rooms(1, 1, 3)).await, "CANCELLED").await;
    let reopen = |seen| shop.admin("/hotels/1/reopen", with(json!({"reason": "已核对"}), seen));
    assert!(reopen(json!({"version": "0-0"})).await.refused(100_003).contains("并未暂停"));

    trip().await;
    let seen = shop.seen(&format!("/campaigns/{}", shop.campaign), "/roomTypes/0/version").await;
    reopen(seen.clone()).await.ok();
    trip().await;
    assert!(reopen(seen).await.refused(100_003).contains("再次熔断"));
}

#[tokio::test]
async fn a_tier_s_city_and_a_buyer_s_phone_are_found_however_they_are_spelt() {
    let shop = Shop::start().await;
    shop.change("/limits", json!({"cityTiers": [{"name": "古城", "cities": ["丽江市"], "roomNights": 1}]})).await.ok();
    let buyer = shop.member("direct", json!({"phone": "19900000012"})).await;
    shop.order(&buyer, shop.stay(1, 1)).await.ok();
    shop.order(&shop.buyer().await, shop.stay(2, 1)).await.refused(810_001);
    assert_eq!(shop.revenue.get(&format!("{ADMIN}/orders?keyword=199 0000 0012")).await.ok()["total"], 1);
}
