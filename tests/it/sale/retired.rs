//! A retired hotel in a campaign.

use serde_json::json;

use super::Shop;

#[tokio::test]
async fn a_retired_hotel_sells_no_more_and_its_orders_go_on() {
    let shop = Shop::start().await;
    let (earlier, buyer) = (shop.paid_by_hand(shop.stay(1, 1)).await, shop.buyer().await);
    shop.revenue.put("/v3/admin/resource/hotels/1", json!({"active": false})).await.ok();
    shop.order(&buyer, shop.stay(1, 1)).await.refused(810002);
    assert!(shop.shown(&buyer).await.iter().all(|left| *left == 0));
    shop.draft(json!({})).await.refused(809201);
    shop.settle(&earlier, "confirm").await.ok();
    shop.sql.assert_invariants().await;
}
