//! Many large requests at once, against a server whose memory is capped.

use std::process::Command;

use axum::body::Bytes;
use futures_util::future::join_all;
use reqwest::Method;
use zip::CompressionMethod;

use crate::sheets::files::{CLEAN_RATES, RATES, upload, workbook};
use crate::sheets::limits::repacked;
use crate::support::{Answer, App, Caller, Instance};

/// Half of the smallest machine that is worth running on.
const CAP_MIB: u32 = 512;

/// A second instance, which the kernel refuses any more heap than the cap, and a keeper of rates on it.
async fn capped(app: &App) -> (Instance, Caller) {
    let mut command = Command::new("prlimit");
    command.arg(format!("--data={}", CAP_MIB << 20)).args([env!("CARGO_BIN_EXE_holdfast"), "serve"]);
    let server = Instance::start(command.env("DATABASE_URL", &app.database.url).env("TOKIO_WORKER_THREADS", "2"));
    let keeper = app.user("revenue").await.at(&server.base);
    (server, keeper)
}

/// The codes of the answers that came. A refused sender may instead find the connection closed.
async fn all_at_once(caller: &Caller, path: &str, content_type: &str, body: String, count: usize) -> Vec<u16> {
    let body = Bytes::from(body);
    let send = |_| caller.request(Method::POST, path).header("content-type", content_type).body(body.clone()).send();
    join_all((0..count).map(send)).await.into_iter().flatten().map(|reply| reply.status().as_u16()).collect()
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn floods_of_large_bodies_fit_under_a_cap() {
    let app = App::start().await;
    let (_server, keeper) = capped(&app).await;
    let long = format!(r#"{{"username": "admin", "name": "x", "password": "{}"}}"#, "x".repeat(2_000_000));
    let sign_ins = all_at_once(&keeper, "/v3/admin/auth/login", "application/json", long.clone(), 400).await;
    assert!(!sign_ins.is_empty() && sign_ins.iter().all(|code| *code == 413), "{sign_ins:?}");

    let signed_in = all_at_once(&keeper, "/v3/admin/resource/hotels", "application/json", long, 400).await;
    assert!(signed_in.contains(&400) && signed_in.iter().all(|code| [400, 503].contains(code)), "{signed_in:?}");

    let file = format!("PK\x03\x04{}", "x".repeat(29 << 20));
    let form =
        format!("--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"f\"\r\n\r\n{file}\r\n--b--\r\n");
    let uploads = all_at_once(&keeper, RATES, "multipart/form-data; boundary=b", form, 40).await;
    assert!(uploads.contains(&400) && uploads.iter().all(|code| [400, 503].contains(code)), "{uploads:?}");
    upload(&keeper, RATES, CLEAN_RATES).await.ok();
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs prlimit")]
async fn one_huge_cell_is_refused_before_it_is_held() {
    let app = App::start().await;
    let (server, keeper) = capped(&app).await;
    let clean = workbook(&[("价", CLEAN_RATES)]).save_to_buffer().unwrap();
    let with_row = |row: String| {
        let edit = |xml| String::from_utf8(xml).unwrap().replace("</sheetData>", &format!("{row}</sheetData>")).into();
        repacked(&clean, "xl/worksheets/sheet1.xml", CompressionMethod::Stored, edit)
    };
    let cell = |runs: String| format!(r#"<row r="9"><c r="A9" t="inlineStr"><is>{runs}</is></c></row>"#);
    let run = |bytes| format!("<r><t>{}</t></r>", "x".repeat(bytes));
    for runs in [run(20 << 20), run(1 << 20).repeat(20)] {
        let answer: Answer = upload(&keeper, RATES, with_row(cell(runs))).await;
        assert!(answer.refused(413).contains("解压后过大"), "{}", server.log());
    }
    let large_but_sound = format!("<row>{}</row>", " ".repeat(1 << 20)).repeat(20);
    upload(&keeper, RATES, with_row(large_but_sound)).await.ok();
}
