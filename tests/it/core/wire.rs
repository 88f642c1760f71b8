//! The envelope, and input that is no good.

use reqwest::Method;
use serde_json::json;

use crate::support::desk::{Desk, TWIN, with};
use crate::support::{Answer, App, HTTP};

#[tokio::test]
async fn malformed_bodies_get_a_refusal_that_names_the_cause() {
    let desk = Desk::start().await;
    let requirement = desk.claimed().await;
    let before = desk.fingerprint().await;
    let send =
        |body: Vec<u8>| Answer::to(desk.owner.request(Method::POST, &requirement.path("/assignments")).body(body));
    let item = |field: &str, raw: &str| {
        json!({"items": [with(TWIN.on(1, 1), json!({field: "RAW"}))]}).to_string().replace("\"RAW\"", raw)
    };

    for (body, named) in [
        ("{\"items\": [".to_owned(), "JSON"),
        ("[]".into(), "JSON"),
        ("{\"items\": []} x".into(), "JSON"),
        ("{\"items\": {}}".into(), "items"),
        ("{\"items\": [null]}".into(), "items[0]"),
        ("{\"items\": [], \"items\": []}".into(), "items"),
        (item("remark", &"[".repeat(100_000)), "JSON"),
        (item("remark", r#""a\u0000b""#), "items[0].remark"),
        (item("remark", r#""\ud800""#), "items[0].remark"),
        (item("roomCount", "99999999999"), "items[0].roomCount"),
        (item("roomCount", "2147483647"), "items[0].roomCount"),
        (item("roomCount", "1e999"), "items[0].roomCount"),
        (item("hotelId", "9223372036854775808"), "items[0].hotelId"),
        (item("protoPrice", "1e400"), "items[0].protoPrice"),
        (item("protoPrice", "10000000000"), "items[0].protoPrice"),
        (item("protoPrice", "\"NaN\""), "items[0].protoPrice"),
        (item("protoPrice", &"9".repeat(100_000)), "items[0].protoPrice"),
        (item("deductInventory", "\"yes\""), "items[0].deductInventory"),
        (json!({"items": vec![TWIN.on(1, 1); 1001]}).to_string(), "1000"),
    ] {
        send(body.into()).await.refused_for(named);
    }
    send(b"{\"items\": [{\"remark\": \"\xff\"}]}".into()).await.refused(400);
    send(item("dayNumber", "2147483647").into()).await.refused(808102);
    send(vec![b' '; (2 << 20) + 1]).await.refused(413);
    assert_eq!(desk.fingerprint().await, before);
}

#[tokio::test]
async fn malformed_addresses_get_the_envelope_too() {
    let app = App::start().await;
    let admin = app.user("admin").await;
    admin.get("/v3/no/such/route").await.refused(404);
    admin.delete("/v3/admin/users").await.refused(405);
    admin.get("/v3/admin/order/hotel-requirements/99999999999999999999").await.refused_for("requirementId");
    admin.get("/v3/admin/order/hotel-requirements/%ff").await.refused(400);
    admin.get("/v3/admin/resource/hotels?keyword=a%00").await.refused_for("keyword");
    admin.get("/v3/admin/resource/hotels?page=x").await.refused_for("page");
}

#[tokio::test]
async fn unknown_fields_are_ignored_and_limits_count_characters() {
    let desk = Desk::start().await;
    let item =
        with(TWIN.on(1, 1), json!({"roomCategory": "🛏".repeat(64), "colour": [1], "hotelId": 1, "remark": null}));
    desk.claimed().await.submit(&[item]).await.ok();
}

#[tokio::test]
async fn messages_are_english_only_on_request() {
    let desk = Desk::start().await;
    let message = async |header, value| desk.missing().by(&desk.owner.with_header(header, value)).clear().await.message;
    assert_eq!(message("accept-language", "en").await, "住宿需求不存在");
    assert_eq!(message("x-language", "en").await, "No such requirement");
    assert_eq!(desk.anonymous().with_header("x-language", "en-GB").get("/v3/none").await.message, "No such route");
}

#[tokio::test]
async fn an_unknown_database_error_is_a_logged_500_with_no_personal_data() {
    let desk = Desk::start().await;
    desk.sql.run("alter table house.guest add check (phone is null)").await;
    let order = with(desk.order_body(), json!({"guests": [{"name": "示例客人甲", "phone": "13800000000"}]}));
    let answer = desk.entry.with_header("x-request-id", "trace-7").post("/v3/admin/order/orders", order).await;

    assert_eq!(answer.headers["x-request-id"], "trace-7");
    assert!(answer.refused(500).contains("trace-7"));
    let log = desk.server.log();
    assert!(
        log.lines().any(|line| line.contains("ERROR") && line.contains("trace-7") && line.contains("23514")),
        "{log}"
    );
    assert!(
        !log.contains("13800000000") && !log.contains("示例客人") && !log.contains(desk.entry.token.as_ref().unwrap())
    );
}

#[tokio::test]
async fn a_connection_that_breaks_mid_command_is_reported_as_unknown() {
    let desk = Desk::start().await;
    desk.sql.set("house.lock_wait", "30s").await;
    let requirement = desk.claimed().await;
    let holder = desk.hold_lock(&requirement).await;
    let waiting = tokio::spawn(requirement.clear());
    desk.sql.wait_until("exists (select from ops.locks where state = 'waiting')").await;
    desk.sql.run("select pg_terminate_backend(pid) from ops.locks where state = 'waiting'").await;

    assert!(waiting.await.unwrap().refused(503).contains("可能已生效"));
    holder.run("commit").await;
    requirement.clear().await.ok();
}

#[tokio::test]
async fn probes_metrics_and_the_docs_page_answer() {
    let app = App::start().await;
    app.anonymous().get("/readyz").await.ok();
    app.wait_for_metric(r#"holdfast_requests_total{method="GET",route="/readyz",code="200"} 1"#).await;
    let text = async |path| HTTP.get(format!("{}{path}", app.server.base)).send().await.unwrap().text().await.unwrap();
    assert!(text("/docs").await.contains("swagger-ui"));
    assert!(text("/docs/swagger-initializer.js").await.contains("/openapi.json"));

    let server = crate::support::Sql::connect(&crate::support::CLUSTER.url("postgres")).await;
    let name = &app.database.name;
    server.run(&format!("alter database {name} allow_connections off")).await;
    server.run(&format!("select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '{name}'")).await;
    app.anonymous().get("/readyz").await.refused(503);
    app.anonymous().get("/healthz").await.ok();
    server.run(&format!("alter database {name} allow_connections on")).await;
    app.anonymous().get("/readyz").await.ok();
}
