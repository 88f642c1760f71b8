//! Asking the hotel, its answers, and its link.

use serde_json::{Value, json};

use crate::house::support::{O, fields_of, link_of, open_tasks, pick};
use crate::support::desk::{DOUBLE, Desk, INN, TWIN, with};
use crate::support::id;

#[tokio::test]
async fn the_text_and_the_form_merge_consecutive_nights_on_the_same_terms() {
    let desk = Desk::start().await;
    let requirement = desk.enter(json!({"orderNo": "YN-1", "guests": ["示例客人甲"]})).await;
    requirement.claim().await.ok();
    requirement.ask(TWIN).await.refused(809030);
    requirement.get("/booking-form?hotelId=1").await.refused(809033);
    let dearer = with(TWIN.on(3, 2), json!({"settlementPrice": "350.5"}));
    requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2), dearer, DOUBLE.on(1, 1), DOUBLE.on(3, 1), INN.on(2, 1)]).await;

    let inquiry = requirement.ask(TWIN).await.ok();
    let stay = |from, to, rest| format!("{} 入住,{} 离店,{rest},签单", desk.date(from), desk.date(to));
    let expected = [
        "云杉酒店 您好,请问以下房间是否有房(编号 YN-1):".into(),
        stay(1, 3, "2 晚,标间 2 间,每间每晚 300 元"),
        stay(1, 2, "1 晚,大床房 1 间,每间每晚 360 元"),
        stay(3, 4, "1 晚,标间 2 间,每间每晚 350.5 元"),
        stay(3, 4, "1 晚,大床房 1 间,每间每晚 360 元"),
        format!("可直接点此回复:{}", inquiry["link"].as_str().unwrap()),
        "谢谢!房务一".into(),
    ];
    assert_eq!(inquiry["text"], expected.join("\n"));
    assert_eq!(requirement.ask(TWIN).await.ok(), inquiry, "copying it twice must not kill the link already sent");

    let form = requirement.get("/booking-form?hotelId=1").await.ok();
    assert_eq!(form["stays"], inquiry["stays"]);
    assert_eq!(fields_of(&form, "roomNights amount guests"), json!([8, 2621, ["示例客人甲"]]));
}

#[tokio::test]
async fn an_offer_changes_nothing_until_it_is_confirmed_and_a_refused_row_never_is() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let rows = requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2), TWIN.on(3, 2)]).await;
    let inquiry = requirement.ask(TWIN).await.ok();
    let answer = |day, answer| requirement.reply(&inquiry, with(answer, json!({"stayDates": [desk.date(day)]})));

    answer(1, json!({"reply": "PARTIAL"})).await.refused_for("roomCount");
    answer(1, json!({"reply": "PRICE"})).await.refused_for("price");
    answer(1, json!({"reply": "MAYBE"})).await.refused_for("reply");
    answer(1, json!({"reply": "YES", "heldUntil": "0000-01-01T00:00:00Z"})).await.refused_for("heldUntil");
    answer(4, json!({"reply": "YES"})).await.refused(809032);
    requirement.by(&desk.colleague).reply(&inquiry, json!({"reply": "YES"})).await.refused(808110);
    answer(1, json!({"reply": "PARTIAL", "roomCount": 1})).await.ok();
    answer(2, json!({"reply": "PRICE", "price": "333.33", "confirmationNo": "C-7"})).await.ok();
    answer(3, json!({"reply": "FULL"})).await.ok();
    assert_eq!(
        requirement.rows_of("arrange reply roomCount offeredCount settlementPrice offeredPrice").await,
        json!([
            ["waiting", "PARTIAL", 2, 1, 300, null],
            ["waiting", "PRICE", 2, null, 300, 333.33],
            ["problem", "FULL", 2, null, 300, null]
        ])
    );
    assert_eq!(desk.held(TWIN).await, [2, 2, 2]);

    requirement.confirm(1).await.ok();
    requirement.confirm(2).await.ok();
    requirement.confirm(3).await.refused(808118);
    requirement.place(&[TWIN.on(3, 2), INN.on(3, 2)]).await;
    requirement.confirm_only(3, &rows[2..]).await.refused(808123);
    requirement.confirm(3).await.ok();
    assert_eq!(
        requirement.rows_of("arrange hotelName roomCount settlementPrice confirmationNo").await,
        json!([
            ["confirmed", "云杉酒店", 1, 300, null],
            ["confirmed", "云杉酒店", 2, 333.33, "C-7"],
            ["confirmed", "雪松客栈", 2, 240, null]
        ])
    );
    assert_eq!(desk.held(TWIN).await, [1, 2, 0]);
    assert_eq!(open_tasks(&requirement).await, json!([]), "a hotel that said it was full needs no telling");

    assert!(answer(1, json!({"reply": "FULL"})).await.refused(809031).contains(&desk.date(1)));
    answer(1, json!({"reply": "YES", "confirmationNo": "C-8"})).await.ok();
    assert_eq!(requirement.rows().await[0]["confirmationNo"], "C-8");
    desk.sql.assert_invariants().await;
}

#[tokio::test]
async fn a_link_shows_and_changes_nothing_but_its_own_request() {
    let desk = Desk::start().await;
    let guests = json!([{"name": "示例客人甲", "phone": "10000001234", "idNumber": "ID-SECRET"}]);
    let ours = desk.enter(json!({"orderNo": "OURS", "guests": guests, "remark": "订单备注"})).await;
    let other = desk.enter(json!({"orderNo": "OTHER"})).await;
    for requirement in [&ours, &other] {
        requirement.claim().await.ok();
    }
    ours.place(&[with(TWIN.on(1, 2), json!({"remark": "内部备注", "protoPrice": 98765})), INN.on(1, 2)]).await;
    other.place(&[TWIN.on(1, 3)]).await;
    other.ask(TWIN).await.ok();
    ours.ask(INN).await.ok();
    let inquiry = ours.ask(TWIN).await.ok();
    ours.place(&[DOUBLE.on(2, 1)]).await;
    let (hotel, link) = (desk.anonymous(), link_of(&inquiry));

    let shown = hotel.get(&link).await.ok();
    let fields = [
        "askedAt",
        "coordinatorName",
        "dueAt",
        "hotelName",
        "linkExpiresAt",
        "moves",
        "nights",
        "reference",
        "requests",
        "stays",
        "unchangedDates",
        "version",
    ];
    assert_eq!(shown.as_object().unwrap().keys().collect::<Vec<_>>(), fields);
    assert_eq!(
        pick(&shown["nights"], "stayDate roomTypeName roomCount price"),
        json!([[desk.date(1), "标间", 2, 300]])
    );
    for hidden in ["示例客人甲", "10000001234", "ID-SECRET", "备注", "98765.", "雪松", "大床房", "OTHER"] {
        assert!(!shown.to_string().contains(hidden), "{hidden} in {shown}");
    }

    let reply = format!("{link}/reply");
    hotel.post(&reply, json!({"reply": "FULL", "roomTypeId": INN.room_type})).await.refused(809032);
    hotel.post(&reply, json!({"reply": "FULL", "note": "<b>满房</b>"})).await.ok();
    assert_eq!(ours.rows_of("reply replyNote").await, json!([["FULL", "<b>满房</b>"], [null, null], [null, null]]));
    assert_eq!(other.rows_of("reply").await, json!([[null]]));

    let token = link.rsplit('/').next().unwrap();
    hotel.with_token(token).get(&ours.path("")).await.refused(401);
    let as_lead = desk.user("lead").await.get(&format!("{O}/inquiries/{}", id(&inquiry["inquiryId"]))).await.ok();
    assert!(!as_lead.to_string().contains(token), "the lead may only read, and the link can write");
    assert!(!desk.server.log().contains(token));
}

#[tokio::test]
async fn a_link_ends_with_its_time_or_its_rows_and_is_never_stored() {
    let desk = Desk::start().await;
    let (requirement, hotel) = (desk.claimed().await, desk.anonymous());
    let lapsed = async |link: &str| {
        hotel.post(&format!("{link}/reply"), json!({"reply": "YES"})).await.refused(100003);
        hotel.get(link).await.refused(100003)
    };
    let unknown = lapsed("/v3/hotel/inquiries/0123").await;

    let row = requirement.place(&[TWIN.on(1, 2)]).await[0];
    let first = link_of(&requirement.by(&desk.owner.with_header("idempotency-key", "k")).ask(TWIN).await.ok());
    assert_eq!(desk.sql.count("core.stored_reply").await, 0);
    requirement.edit_row(row, json!({"roomCount": 3})).await.ok();
    assert_eq!(lapsed(&first).await, unknown, "the hotel must not say yes to three rooms when it was shown two");

    let second = link_of(&requirement.ask(TWIN).await.ok());
    desk.sql.advance_clock("71 hours").await;
    hotel.get(&second).await.ok();
    desk.sql.advance_clock("2 hours").await;
    assert_eq!(lapsed(&second).await, unknown);
    assert_eq!(requirement.rows_of("reply overdue").await, json!([[Value::Null, true]]));

    let third = link_of(&requirement.ask(TWIN).await.ok());
    let answer = format!(r#"house.answer_inquiry_link('{}', '{{"reply": "YES"}}')"#, third.rsplit('/').next().unwrap());
    desk.sql.run(&format!("select {answer} from generate_series(1, 100)")).await;
    assert_eq!(lapsed(&third).await, unknown, "a link takes 100 answers");
}
