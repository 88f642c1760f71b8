//! A write with a version acts on what its caller saw, and is not refused for anything else.

use serde_json::{Value, json};

use crate::house::support::{Group, O, assert_names, by_link, fields_of, nights, open_tasks, reason};
use crate::support::desk::{Desk, INN, TWIN, with};
use crate::support::id;

#[tokio::test]
async fn an_edit_is_refused_only_for_what_it_writes_or_rests_on() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let rows = requirement.place(&[TWIN.on(1, 2), TWIN.on(2, 2)]).await;
    let inquiry = requirement.ask(TWIN).await.ok();
    let seen = json!({"version": requirement.rows().await[0]["version"]});
    let edit = |row, changes| requirement.edit_row(row, with(changes, seen.clone()));

    by_link(&desk, &inquiry, json!({"reply": "YES", "confirmationNo": "YS-1"})).await.ok();
    let erasing = edit(rows[0], json!({"remark": "高楼层", "confirmationNo": ""}));
    assert_names(&erasing.await.refused(100003), &["云杉酒店", "确认号"]);
    edit(rows[0], json!({"remark": "高楼层"})).await.ok();
    assert_names(&edit(rows[0], json!({"remark": "低楼层"})).await.refused(100003), &["房务一", "备注"]);

    requirement.edit_row(rows[0], json!({"roomCount": 3, "settlementPrice": 280})).await.ok();
    assert_names(&edit(rows[0], json!({"roomCount": 2})).await.refused(100003), &["间数", "结算价"]);
    let in_english = requirement.by(&desk.owner.with_header("x-language", "en"));
    let moved = in_english.move_row(rows[0], with(INN.on(1, 2), seen.clone())).await;
    assert_names(&moved.refused(100003), &["房务一 changed the number of rooms, the settlement price"]);
    let version = seen["version"].as_str().unwrap();
    desk.owner.delete(&format!("{O}/assignments/{}?version={version}", rows[0])).await.refused(100003);
    edit(rows[1], json!({"roomCount": 1})).await.ok();
    assert_eq!(
        requirement.rows_of("roomCount settlementPrice remark confirmationNo").await,
        json!([[3, 280, "高楼层", "YS-1"], [1, 300, null, "YS-1"]])
    );

    requirement.edit_row(rows[0], json!({"remark": "x", "version": "yesterday"})).await.refused_for("version");
    requirement.edit_row(rows[0], json!({"room_count": 1})).await.refused_for("roomCount");
}

#[tokio::test]
async fn a_night_is_refused_only_if_that_night_has_changed() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let moved = requirement.place(&[TWIN.on(1, 2), TWIN.on(3, 2)]).await[1];
    let seen = requirement.seen().await;
    let query = format!("?version={}", seen["version"].as_str().unwrap());
    let submit = |item: Value| requirement.post("/assignments", with(json!({"items": [item]}), seen.clone()));
    requirement.move_row(moved, TWIN.on(2, 2)).await.ok();

    let before = desk.fingerprint().await;
    for day in [2, 3] {
        submit(INN.on(day, 2)).await.refused(100003);
        requirement.confirm_with(day, &seen).await.refused(100003);
        desk.owner.delete(&requirement.path(&format!("/assignments/days/{day}{query}"))).await.refused(100003);
    }
    desk.owner.delete(&requirement.path(&format!("/assignments{query}"))).await.refused(100003);
    requirement.post("/finalize", seen.clone()).await.refused(100003);
    assert_eq!(desk.fingerprint().await, before);

    submit(INN.on(1, 2)).await.ok();
    submit(INN.on(1, 2)).await.refused(100003);
    requirement.post("/release", seen.clone()).await.refused(100003);
    requirement.transfer(desk.colleague.id, None).await.ok();
    let back = with(json!({"toUserId": desk.owner.id, "reason": "原房务回来了,请交还给她"}), seen);
    assert_names(&requirement.by(&desk.admin).post("/transfer", back).await.refused(100003), &["房务一", "负责人"]);
}

#[tokio::test]
async fn a_revise_needs_the_itinerary_of_its_form_and_the_rows_of_its_preview() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let (entered, form) = (requirement.by(&desk.entry), requirement.seen().await);
    let later = |seen: &Value| json!({"startDate": desk.date(2), "nights": nights(&["丽江"; 3], 2), "version": seen["version"]});
    requirement.place(&[TWIN.on(2, 2)]).await;

    let preview = entered.on_order("/revise?preview=true", later(&form)).await.ok();
    assert_eq!(preview["lost"], json!([]));
    requirement.place(&[TWIN.on(1, 2)]).await;
    assert_names(&entered.on_order("/revise", later(&preview)).await.refused(100003), &["房务一", "配房"]);
    let preview = entered.on_order("/revise?preview=true", later(&form)).await.ok();
    requirement.ask(TWIN).await.ok();
    entered.on_order("/revise", later(&preview)).await.ok();

    // The voided requirement still shows the old nights, so reading it again does not help.
    for stale in [form, requirement.seen().await] {
        for path in ["/revise", "/revise?preview=true"] {
            assert_names(&entered.on_order(path, later(&stale)).await.refused(100003), &["行程"]);
        }
    }
}

#[tokio::test]
async fn a_groups_writes_are_refused_when_its_orders_or_their_rows_have_changed() {
    let desk = Desk::start().await;
    let (group, joiner) = (Group::claimed(&desk, 3).await, desk.pooled().await.by(&desk.entry));
    let (owner, entry) = (&desk.owner, &desk.entry);
    let plan =
        |day, seen: &Value| group.post(owner, "/assignments", with(json!({"items": [TWIN.on(day, 1)]}), seen.clone()));
    let revise = |seen: &Value| group.post(entry, "/revise", with(json!({"startDate": desk.date(2)}), seen.clone()));

    let seen = group.seen(&desk).await;
    joiner.on_order("/join-group", json!({"departureCode": group.code})).await.ok();
    assert_names(&plan(1, &seen).await.refused(100003), &["团里的订单"]);
    let seen = group.seen(&desk).await;
    group.members[2].by(entry).on_order("/leave-group", Value::Null).await.ok();
    revise(&seen).await.refused(100003);
    group.post(entry, "/disband", with(reason(), seen)).await.refused(100003);

    let seen = group.seen(&desk).await;
    let preview = group.post(entry, "/revise?preview=true", json!({"startDate": desk.date(2)})).await.ok();
    group.members[0].place(&[INN.on(1, 2)]).await;
    plan(1, &seen).await.refused(100003);
    group.post(owner, "/confirm", seen.clone()).await.refused(100003);
    group.post(owner, "/finalize", seen.clone()).await.refused(100003);
    owner.send(reqwest::Method::DELETE, &group.path("/assignments"), seen.clone()).await.refused(100003);
    revise(&json!({"version": preview["version"]})).await.refused(100003);
    plan(2, &seen).await.ok();

    revise(&group.seen(&desk).await).await.ok();
    owner.send(reqwest::Method::DELETE, &group.path("/left-over"), seen.clone()).await.refused(100003);
    group.post(owner, "/transfer", json!({"toUserId": desk.colleague.id})).await.ok();
    let back = with(json!({"toUserId": owner.id, "reason": "原房务回来了,请交还给她"}), seen);
    group.post(&desk.admin, "/transfer", back).await.refused(100003);
}

/// The orders of a group have locks of their own, so a change can commit after one with a later audit id.
#[tokio::test]
async fn a_change_that_commits_out_of_turn_is_not_taken_as_seen() {
    let desk = Desk::start().await;
    let group = Group::claimed(&desk, 2).await;
    let slow = desk.database.connect().await;
    let (owner, first) = (desk.owner.id, group.members[0].id);
    slow.run(&format!("begin; select house.submit({owner}, {first}, '[{}]')", TWIN.on(1, 2))).await;
    group.members[1].place(&[INN.on(2, 2)]).await;
    let seen = group.seen(&desk).await;
    slow.run("commit").await;
    group.post(&desk.owner, "/confirm", with(json!({"dayNumber": 1}), seen)).await.refused(100003);
}

#[tokio::test]
async fn a_task_is_not_closed_on_a_text_that_cancels_rooms_booked_again() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.book(TWIN).await;
    requirement.clear_day(1).await.ok();
    let task = open_tasks(&requirement).await[0].take();
    let act = |action: &str, seen: &Value| {
        let body = with(reason(), json!({"acknowledgedBy": "前台", "version": seen["version"]}));
        desk.colleague.post(&format!("{O}/tasks/{}/{action}", id(&task["taskId"])), body)
    };
    requirement.place(&[TWIN.on(1, 2)]).await;
    requirement.confirm(1).await.ok();
    act("close", &task).await.refused(100003);
    act("close", &open_tasks(&requirement).await[0]).await.ok();
    act("reopen", &task).await.refused(100003);
}

#[tokio::test]
async fn a_cancelled_order_says_why_and_which_nights_were_slept() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    requirement.book(TWIN).await;
    desk.sql.advance_clock("31 days").await;
    let entry = desk.sign_in("entry", crate::support::PASSWORD).await;
    requirement.by(&entry).on_order("/cancel", reason()).await.ok();
    let read = requirement.by(&entry).read().await;
    assert_eq!(fields_of(&read, "cancelReason sleptNights"), json!(["客人要求", [desk.date(1)]]));
    assert_eq!(read["nights"][1]["needed"], false);
}
