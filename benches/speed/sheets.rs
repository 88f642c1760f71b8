//! Importing a year of rooms and prices over HTTP, beside a bare COPY of the same nights.
//!
//! The COPY is of a finished file, read by the server, into one table with a night's counts and prices, a key and a check.
//! Every import starts on an empty catalogue and a new process, so it creates its hotels and its memory is its own.

use std::fmt::Write;
use std::time::Instant;

use jiff::civil::{Date, date};
use serde_json::Value;

use crate::instance::Instance;
use crate::rig::{Product, ROUNDS, Rig, median};

const HOTELS: usize = 150;
const ROOM_TYPES: usize = 5;
const NIGHTS: usize = 365;
const NIGHTS_A_SEASON: usize = 15;

#[derive(Clone, Copy, Debug)]
enum Form {
    /// An xlsx rate sheet with a row for each 15 nights.
    Seasons,
    /// An xlsx grid with a cell for each night.
    Grid,
    /// A CSV rate sheet with a row for each night.
    Nights,
}

pub async fn run(rig: &Rig) {
    let mut product = rig.product("sheets", "").await;
    let token = product.sign_in("revenue").await;
    for (form, hotels, rounds) in [
        (Form::Seasons, HOTELS, ROUNDS),
        (Form::Grid, HOTELS, ROUNDS),
        (Form::Nights, HOTELS, ROUNDS),
        (Form::Seasons, HOTELS * 10, 1),
    ] {
        let file = file_of(form, hotels);
        let (mut ours, mut bare) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            let empty = "truncate stock.hotel, stock.room_type, stock.calendar, stock.price cascade";
            product.sql.corrupt(empty).await;
            product.server = Instance::serve(&product.url, "");
            ours.push(import(&product, &token, &file, hotels * ROOM_TYPES * NIGHTS).await);
            bare.push(copy(&product).await);
        }
        let (ours, bare, memory) = (median(ours), median(bare), product.peak_memory());
        let again = import(&product, &token, &file, 0).await;
        println!(
            "sheets: {form:?} for {hotels} hotels ({:.1} MB) in {ours:.2} s, COPY {bare:.2} s, ratio {:.1}; \
             memory {memory}; the same file again {again:.2} s",
            file.len() as f64 / 1e6,
            ours / bare
        );
    }
}

async fn import(product: &Product, token: &str, file: &[u8], new_nights: usize) -> f64 {
    let head = b"--form\r\nContent-Disposition: form-data; name=\"file\"; filename=\"year\"\r\n\r\n";
    let request = (reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap())
        .post(format!("{}/v3/admin/resource/import/rates", product.server.base))
        .bearer_auth(token)
        .header("content-type", "multipart/form-data; boundary=form")
        .body([head, file, b"\r\n--form--\r\n"].concat());
    let started = Instant::now();
    let reply: Value = request.send().await.unwrap().json().await.unwrap();
    assert_eq!(reply["data"]["totals"]["newNights"], new_nights, "{}", reply["message"]);
    started.elapsed().as_secs_f64()
}

async fn copy(product: &Product) -> f64 {
    let folder: String = product.sql.value("show data_directory").await;
    let prepare = format!(
        "create table bare (like stock.priced_night, primary key (room_type_id, night), check (held between 0 and total))
           with (fillfactor = 70);
         copy (table stock.priced_night order by room_type_id, night) to '{folder}/nights.copy'"
    );
    product.sql.run(&prepare).await;
    let started = Instant::now();
    product.sql.run(&format!("copy bare from '{folder}/nights.copy'")).await;
    let seconds = started.elapsed().as_secs_f64();
    product.sql.run("drop table bare").await;
    seconds
}

fn file_of(form: Form, hotels: usize) -> Vec<u8> {
    let nights: Vec<Date> = date(2031, 1, 1).series(jiff::Span::new().days(1)).take(NIGHTS).collect();
    let mut text = String::from("酒店,城市,房型");
    match form {
        Form::Grid => nights.iter().for_each(|night| write!(text, ",{night}").unwrap()),
        _ => text += ",开始日期,结束日期,间数,协议价,结算价",
    }
    for room_type in 0..hotels * ROOM_TYPES {
        let names = format!("\n示例酒店{},丽江,房型{}", room_type / ROOM_TYPES, room_type % ROOM_TYPES);
        let length = if matches!(form, Form::Seasons) { NIGHTS_A_SEASON } else { 1 };
        for (n, run) in nights.chunks(length).enumerate() {
            let (rooms, price) = ((room_type + n * 7) % 30, 200 + (room_type * 13 + n * 37) % 700);
            match form {
                Form::Grid => write!(text, "{},{rooms}", if n == 0 { &names } else { "" }),
                _ => write!(text, "{names},{},{},{rooms},{price}.5,{}", run[0], run[run.len() - 1], price - 20),
            }
            .unwrap();
        }
    }
    if matches!(form, Form::Nights) { text.into() } else { workbook_of(&text) }
}

fn workbook_of(text: &str) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet_with_low_memory().unwrap();
    let as_date = rust_xlsxwriter::Format::new().set_num_format("yyyy-mm-dd");
    for (row, line) in (0..).zip(text.lines()) {
        for (column, cell) in (0..).zip(line.split(',')) {
            match (cell.parse::<f64>(), cell.parse::<Date>()) {
                (Ok(number), _) => sheet.write(row, column, number),
                (_, Ok(day)) => sheet.write_with_format(row, column, (day - date(1899, 12, 30)).get_days(), &as_date),
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}
