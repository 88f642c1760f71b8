//! Finalize, reopen, reject and exception handling, and their codes on the seven paths.

use serde_json::{Value, json};

use crate::house::support::{pick, reason};
use crate::support::desk::{Desk, INN, Requirement, TWIN};

/// The codes of paths 1 to 5. Day 9 is beyond the nights, which is checked after all that is asked about here.
pub async fn five_codes(requirement: &Requirement, row: i64) -> [i64; 5] {
    [
        requirement.submit(&[TWIN.on(9, 1)]).await.code,
        requirement.confirm(9).await.code,
        requirement.move_row(row, TWIN.on(9, 1)).await.code,
        requirement.clear().await.code,
        requirement.clear_day(0).await.code,
    ]
}

#[tokio::test]
async fn finalize_names_each_night_in_its_way_and_yields_a_voucher_with_no_prices() {
    let desk = Desk::start().await;
    let calendar = json!({"unset": ["protoPrice", "settlementPrice"]});
    desk.set_night(TWIN, 2, calendar).await.ok();
    let requirement = desk.enter(json!({"orderNo": "YN-1", "guests": ["示例客人甲"]})).await;
    requirement.claim().await.ok();
    let rows = requirement.place(&[TWIN.on(1, 1), TWIN.on(2, 2), TWIN.on(3, 2)]).await;
    requirement.confirm_all().await;
    requirement.place(&[INN.on(3, 1)]).await;

    let (first, second, third) = (desk.date(1), desk.date(2), desk.date(3));
    assert_eq!(
        requirement.finalize().await.refused(809020),
        format!(
            "订单 YN-1 还不能完成配房。未配齐(已确认/需要):D1 {first} 丽江 (1/2);缺结算价:D2 {second};仍在询房:D3 {third}"
        )
    );
    assert_eq!(pick(&requirement.read().await["nights"], "ready"), json!([[false], [false], [false]]));
    requirement.get("/voucher").await.refused(809022);
    requirement.post("/reopen", Value::Null).await.refused(809022);

    requirement.edit_row(rows[1], json!({"settlementPrice": 777})).await.ok();
    requirement.place(&[TWIN.on(1, 2), TWIN.on(3, 2)]).await;
    requirement.confirm(1).await.ok();
    let voucher = requirement.finalize().await.ok();
    let stay = json!({
        "hotelName": "云杉酒店", "city": "丽江", "roomTypeName": "标间", "checkIn": first, "checkOut": desk.date(4),
        "nights": 3, "roomCount": 2, "confirmationNo": null, "address": null, "phone": null, "breakfast": null,
        "paysCash": false, "cashAmount": null
    });
    let expected = json!({
        "orderNo": "YN-1", "departureCode": null, "coordinatorName": "房务一", "guests": ["示例客人甲"],
        "unnamedCount": 0, "stays": [stay]
    });
    assert_eq!(voucher, expected);
    assert_eq!(requirement.by(&desk.entry).get("/voucher").await.ok(), expected);
}

#[tokio::test]
async fn exception_handling_comes_before_finalized_and_both_after_ownership() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let (row, entered) = (requirement.book(TWIN).await[0], requirement.by(&desk.entry));
    requirement.finalize().await.ok();
    assert_eq!(five_codes(&requirement, row).await, [809021; 5]);
    requirement.delete_row(row).await.refused(809021);
    requirement.transfer(desk.colleague.id, None).await.refused(808002);
    requirement.release().await.refused(808020);

    entered.end_exception().await.refused(809025);
    entered.on_order("/exception", reason()).await.ok();
    entered.on_order("/exception", reason()).await.refused(809024);
    assert_eq!(five_codes(&requirement.by(&desk.colleague), row).await, [808110; 5]);
    assert_eq!(five_codes(&requirement, row).await, [808119, 808119, 808119, 809021, 809021]);
    assert_eq!(desk.held(TWIN).await, [2, 2, 2]);

    requirement.post("/reopen", reason()).await.ok();
    requirement.finalize().await.refused(808119);
    assert_eq!(requirement.clear_day(3).await.ok()["clearedCount"], 1);
    entered.end_exception().await.ok();
    requirement.submit(&[INN.on(3, 2)]).await.ok();
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_rejected_requirement_waits_for_a_revise_and_returns_to_its_owner() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let row = requirement.place(&[TWIN.on(1, 1)]).await[0];
    requirement.post("/reject", reason()).await.refused(809023);
    requirement.clear().await.ok();
    requirement.post("/reject", json!({})).await.refused_for("reason");
    requirement.post("/reject", json!({"reason": "城市写错了"})).await.ok();

    assert_eq!(five_codes(&requirement.by(&desk.colleague), row).await, [808113, 808113, 808120, 808113, 808113]);
    requirement.claim().await.refused(808113);
    assert_eq!(requirement.read().await["rejectReason"], "城市写错了");

    requirement.by(&desk.entry).revise(&desk.date(1), &["丽江"]).await.ok();
    let successor = requirement.current().await;
    assert_eq!(successor.read().await["status"], "PROCESSING");
    successor.submit(&[TWIN.on(1, 2)]).await.ok();
}
