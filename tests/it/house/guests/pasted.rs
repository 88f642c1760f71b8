//! Guests as clerks paste them. All names and numbers are invented.

use serde_json::{Value, json};

use crate::house::support::{O, pick};
use crate::support::desk::{Desk, with};

/// A text, and its head count with each guest's fields.
const UNDERSTOOD: &[(&str, &str)] = &[
    ("张伟，李梅，张小宝", "3|张伟|李梅|张小宝"),
    ("张伟 李梅", "2|张伟|李梅"),
    ("张伟　李梅；王强/赵敏。", "4|张伟|李梅|王强|赵敏"),
    ("John Smith", "1|John Smith"),
    ("José García, ZHANG/WEI\r\nMary O'Neil passport E1234567", "3|José García|ZHANG/WEI|Mary O'Neil E1234567"),
    ("John Smith E12345678", "1|John Smith E12345678"),
    ("张 三", "1|张 三"),
    ("张 三 男 李小梅 女", "2|张 三 MALE|李小梅 FEMALE"),
    ("欧阳 娜娜、阿依古丽·买买提、扎西次仁", "3|欧阳 娜娜|阿依古丽·买买提|扎西次仁"),
    ("“张伟李梅”", "1|张伟李梅"),
    ("6", "6"),
    ("６人", "6"),
    ("2大1小", "3"),
    ("两大一小", "3"),
    ("成人2 儿童1", "3"),
    ("共3人（2个大人，1个小孩）", "3"),
    ("2 adults 1 child", "3"),
    ("张伟等十二人", "12|张伟"),
    ("2大1小（张伟、李梅）", "3|张伟|李梅"),
    ("张伟一家三口", "3|张伟"),
    ("张伟2大1小 19900000012", "3|张伟 19900000012"),
    ("张伟 99010119900101123X", "1|张伟 99010119900101123X"),
    ("张伟19900000012李梅 199 0000 0013", "2|张伟 19900000012|李梅 199 0000 0013"),
    ("1. 张伟 990101199001011230 +86 199-0000-0012\n2、李梅", "2|张伟 +86 199-0000-0012 990101199001011230|李梅"),
    ("①张伟②李梅", "2|张伟|李梅"),
    ("1\t张伟\t男\t19900000012\n2\t李梅\t女", "2|张伟 MALE 19900000012|李梅 FEMALE"),
    ("姓名：张伟\n身份证号：990101199001011230\n电话：8888123", "1|张伟 8888123 990101199001011230"),
    ("张伟电话19900000012", "1|张伟 19900000012"),
    ("张伟(素食)，张小宝（6岁不占床）", "2|张伟 素食|张小宝 CHILD false 6岁"),
    ("成人：张伟、李梅\n儿童：张小宝\n王芳\n导游 王强", "4|张伟 ADULT|李梅 ADULT|张小宝 CHILD|王芳|王强 GUIDE"),
    ("张伟 19900000012\n张伟 19900000013", "2|张伟 19900000012|张伟 19900000013"),
    ("示例客人甲 100 0000 0001\n示例客人乙", "2|示例客人甲 100 0000 0001|示例客人乙"),
];

/// A text, and a part of what is asked about it.
const DOUBTFUL: &[(&str, &str)] = &[
    ("张伟李梅", "一个姓名"),
    ("张伟和李梅", "一个姓名"),
    ("张 三 李 四", "一个姓名"),
    ("张伟 素食", "一个姓名"),
    ("客人信息\n张伟", "一个姓名"),
    ("名单待定", "一个姓名"),
    ("张伟 ZHANG WEI", "一个姓名"),
    ("Smith, John", "一个姓名"),
    ("John Smith Mary Jones", "一个姓名"),
    ("张伟 1990000001", "数字"),
    ("张伟 199****0012", "数字"),
    ("16+1", "数字"),
    ("19900000012 张伟", "谁的"),
    ("张伟 19900000012 19900000013", "谁的"),
    ("张伟 2大1小不占床", "谁的"),
    ("张伟 导游 王强", "谁的"),
    ("张伟，张 伟", "两次"),
    ("张伟 李梅 王强 2人", "人数"),
    ("张伟 2人\n李梅 3人", "人数"),
    ("4人 2大1小", "人数"),
    ("张伟 2小", "人数"),
];

fn summary(party: &Value) -> String {
    let shown = |value: &Value| value.as_str().map_or(value.to_string(), Into::into);
    let guests = party["guests"].as_array().unwrap().iter().map(|guest| {
        let fields = ["name", "kind", "needsBed", "gender", "phone", "idNumber", "remark"].map(|field| &guest[field]);
        fields.into_iter().filter(|value| !value.is_null()).map(shown).collect::<Vec<_>>().join(" ")
    });
    [shown(&party["guestCount"])].into_iter().chain(guests).collect::<Vec<_>>().join("|")
}

#[tokio::test]
async fn a_text_is_understood_or_asked_about() {
    let desk = Desk::start().await;
    let preview = |text: &str| desk.entry.post(&format!("{O}/guests/preview"), json!({"guests": text}));
    let mut faults = Vec::new();
    for (text, expected) in UNDERSTOOD {
        let party = preview(text).await.ok();
        if summary(&party) != *expected || party["doubts"] != json!([]) {
            faults.push(format!("{text:?}: {} {}", summary(&party), party["doubts"]));
        }
    }
    for (text, question) in DOUBTFUL {
        let party = preview(text).await.ok();
        if !party["doubts"][0]["message"].as_str().is_some_and(|message| message.contains(question)) {
            faults.push(format!("{text:?}: {} {}", summary(&party), party["doubts"]));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert_eq!(
        preview(&"张伟、".repeat(2000)).await.ok()["doubts"][0]["english"],
        "guests, line 1 is too long: split it"
    );
    preview(&"张".repeat(60_001)).await.refused_for("guests");
}

#[tokio::test]
async fn an_order_takes_a_text_as_it_was_previewed_and_refuses_a_doubtful_one() {
    let desk = Desk::start().await;
    let requirement = desk.enter(json!({"guests": "张伟 990101199001011230，李梅 2大1小"})).await;
    let rooming = requirement.get("/rooming").await.ok();
    assert_eq!(
        pick(&rooming["guests"], "name phone idNumber"),
        json!([["张伟", null, "990101199001011230"], ["李梅", null, null]])
    );
    assert_eq!(rooming["guestCount"], 3);

    let doubtful = with(desk.order_body(), json!({"guests": "张伟\n李梅 99010119900101123"}));
    let message = desk.entry.post(&format!("{O}/orders"), doubtful).await.refused(400);
    assert!(message.starts_with("guests 第 2 行") && !message.contains("9901"), "{message}");
    assert_eq!(desk.sql.count("house.tour_order").await, 1);
}
