//! An import of rates and a write to the calendar, each made without seeing the other.

use serde_json::{Value, json};

use super::files::*;
use crate::support::desk::{Desk, TWIN};

fn sheet(desk: &Desk) -> String {
    let (first, second, far) = (desk.date(1), desk.date(2), desk.date(900));
    format!(
        "酒店,城市,房型,开始日期,结束日期,间数,结算价\n云杉酒店,丽江,标间,{first},{second},10,288\n\
         云杉酒店,丽江,标间,{far},{far},6,\n新开示例酒店,丽江,标间,{first},{second},3,200\n"
    )
}

fn after(preview: &Value) -> String {
    format!("{RATES}?version={}", preview["version"].as_str().unwrap())
}

#[tokio::test]
async fn an_import_is_refused_if_a_value_that_it_gives_has_changed_since_its_preview() {
    let desk = Desk::start().await;
    let change = async |day, field: &str, value: i32| {
        let night = json!({"from": desk.date(day), "to": desk.date(day), field: value});
        desk.colleague.put(&TWIN.calendar_path(), night).await.ok();
    };
    let previewed = preview(&desk.owner, RATES, sheet(&desk)).await;
    change(2, "total", 4).await;
    let before = desk.fingerprint().await;
    let message = upload(&desk.owner, &after(&previewed), sheet(&desk)).await.refused(100_003);
    assert!(["房务二", "总房量", "云杉酒店", &desk.date(2)].iter().all(|part| message.contains(part)), "{message}");
    assert_eq!(desk.fingerprint().await, before);

    let previewed = preview(&desk.owner, RATES, sheet(&desk)).await;
    change(3, "total", 5).await;
    change(1, "listPrice", 999).await;
    assert_eq!(counts(&upload(&desk.owner, &after(&previewed), sheet(&desk)).await.ok()), json!([2, 1, 0, 0]));
    let totals: Vec<_> = desk.calendar(TWIN).await.iter().map(|night| night["total"].clone()).collect();
    assert_eq!(totals, [10, 10, 5]);
}

#[tokio::test]
async fn a_calendar_write_is_refused_where_an_unseen_import_changed_that_value() {
    let desk = Desk::start().await;
    let seen = desk.calendar(TWIN).await[0]["version"].clone();
    upload(&desk.colleague, RATES, sheet(&desk)).await.ok();
    let write = |day, field: &str| {
        let night = json!({"from": desk.date(day), "to": desk.date(day), field: 7, "version": seen});
        desk.owner.put(&TWIN.calendar_path(), night)
    };
    assert!(write(2, "settlementPrice").await.refused(100_003).contains("房务二"));
    write(900, "total").await.refused(100_003);
    write(2, "total").await.ok();
    write(3, "settlementPrice").await.ok();
}
