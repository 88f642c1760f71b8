//! Receipts: kept with the order, served only behind sign-in, and never as a page.

use reqwest::Method;
use serde_json::json;

use super::files::*;
use crate::support::desk::Desk;
use crate::support::id;

/// It starts as an image does, and a browser that took it for a page would run it.
const GIF_AND_PAGE: &[u8] = b"GIF89a<html><script>alert(1)</script>\0\xff";

#[tokio::test]
async fn a_receipt_comes_back_byte_for_byte_and_can_never_run_as_a_page() {
    let desk = Desk::start().await;
    let receipts = desk.claimed().await.path("/receipts");
    let receipt = upload_as(&desk.owner, &receipts, "../水单;a=b.html", GIF_AND_PAGE).await.ok();
    let path = format!("/v3/admin/order/receipts/{}", id(&receipt["receiptId"]));

    let response = desk.user("finance").await.request(Method::GET, &path).send().await.unwrap();
    for (header, value) in [
        ("content-type", "image/gif"),
        ("content-disposition", "attachment; filename*=UTF-8''%E6%B0%B4%E5%8D%95%3Ba%3Db.gif"),
        ("x-content-type-options", "nosniff"),
        ("content-security-policy", "sandbox; default-src 'none'"),
        ("cache-control", "no-store"),
    ] {
        assert_eq!(response.headers()[header], value);
    }
    assert_eq!(response.bytes().await.unwrap(), GIF_AND_PAGE);
    desk.anonymous().get(&path).await.refused(401);

    for page in
        [&b"<html><script>alert(1)</script>"[..], b"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>"]
    {
        upload_as(&desk.owner, &receipts, "photo.png", page).await.refused_for("PDF");
    }
    let oversized = [&b"%PDF-"[..], &vec![0; 10 << 20]].concat();
    assert!(upload(&desk.owner, &receipts, oversized).await.refused(413).contains("10 MB"));
}

#[tokio::test]
async fn receipts_follow_the_order_and_only_its_owner_changes_them() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let receipts = requirement.path("/receipts?note=定金");
    upload(&desk.colleague, &receipts, "%PDF-1.7").await.refused(808_110);
    let receipt = upload(&desk.owner, &receipts, "%PDF-1.7").await.ok();
    assert_eq!(upload(&desk.owner, &receipts, "%PDF-1.7").await.ok(), receipt);

    let revision = json!({"startDate": desk.date(2), "nights": [{"city": "丽江", "roomCount": 1}]});
    let successor =
        desk.entry.post(&format!("/v3/admin/order/orders/{}/revise", requirement.order_id), revision).await.ok();
    let list = format!("/v3/admin/order/hotel-requirements/{}/receipts", id(&successor["requirementId"]));
    let listed = desk.owner.get(&list).await.ok();
    let [only] = &listed.as_array().unwrap()[..] else { panic!("{listed}") };
    assert_eq!(
        json!([only["fileName"], only["size"], only["note"], only["uploadedBy"]]),
        json!(["表.pdf", 8, "定金", "房务一"])
    );

    let path = format!("/v3/admin/order/receipts/{}", id(&receipt["receiptId"]));
    desk.colleague.delete(&path).await.refused(808_110);
    desk.owner.delete(&path).await.ok();
    desk.owner.get(&path).await.refused(100_001);
    assert_eq!(desk.owner.get(&list).await.ok(), json!([]));
}
