//! The workbench against reading the same requirement over REST, and the bytes of script and style that pages need.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use regex::Regex;

use crate::load::{self, Connection};
use crate::rig::{ROUNDS, Rig, median};

const REQUIREMENT: &str = "
    select house.create_order(ops.user_id('entry'), 'BENCH', core.today() + 30,
      (select jsonb_agg(jsonb_build_object('city', '丽江', 'roomCount', 2)) from generate_series(1, 7)),
      '[\"示例客人甲\", \"示例客人乙\", \"示例客人丙\", \"示例客人丁\"]');
    select house.claim(ops.user_id('coordinator1'), 1);
    select house.submit(ops.user_id('coordinator1'), 1, jsonb_agg(jsonb_build_object('dayNumber', day, 'hotelId', hotel,
      'roomTypeId', 2 * hotel - 1, 'roomCategory', '标间', 'roomCount', 2, 'deductInventory', true)))
    from generate_series(1, 7) day, generate_series(1, 2) hotel;
    select house.ask_hotel(ops.user_id('coordinator1'), 1, 1);
    analyze";

pub async fn run(rig: &Rig) {
    let product = rig.product("console", "").await;
    product.sql.run(include_str!("../../sql/fixtures/hotels.sql")).await;
    product.sql.run(REQUIREMENT).await;
    let mut one = load::connect(1, product.server.address(), &product.sign_in("coordinator1").await).await;

    let read = async |connection: &mut Connection| {
        connection.expect(200, "GET", "/v3/admin/order/hotel-requirements/1", "").await;
    };
    let render = async |connection: &mut Connection| {
        assert!(connection.send("GET", "/requirements/1", "").await.contains("/placement"));
    };
    let length = rig.round.min(Duration::from_secs(3));
    let (mut over_rest, mut as_page) = (Vec::new(), Vec::new());
    for _ in 0..=ROUNDS {
        over_rest.push(load::round(&mut one, length, &read).await.p50_ms);
        as_page.push(load::round(&mut one, length, &render).await.p50_ms);
    }
    let (over_rest, as_page) = (median(over_rest.split_off(1)), median(as_page.split_off(1)));
    println!(
        "console: workbench of 7 nights and 14 rows {as_page:.2} ms, over REST {over_rest:.2} ms, ratio {:.2}",
        as_page / over_rest
    );

    let connection = &mut one[0];
    let workbench = connection.send("GET", "/requirements/1", "").await.to_owned();
    let inside = |folder: PathBuf| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = inside("src/console/assets".into()).flat_map(inside);
    let every_file: String = files.map(|file| format!("{}\"", file.display())).collect();
    println!(
        "console: script and style, uncompressed: the workbench {:.0} kB; all pages together {:.0} kB",
        kilobytes_named_in(&workbench, connection).await,
        kilobytes_named_in(&every_file, connection).await
    );
}

/// The scripts and stylesheets that a text refers to, with all that they import.
async fn kilobytes_named_in(text: &str, connection: &mut Connection) -> f64 {
    let reference = Regex::new(r#"(?:/(\w+)|\.)/([\w-]+\.(?:js|css))""#).unwrap();
    let named = |text: &str, own_folder: &str| -> Vec<String> {
        let path =
            |found: regex::Captures| format!("{}/{}", found.get(1).map_or(own_folder, |m| m.as_str()), &found[2]);
        reference.captures_iter(text).map(path).collect()
    };
    let (mut waiting, mut counted, mut bytes) = (named(text, ""), BTreeSet::new(), 0);
    while let Some(file) = waiting.pop() {
        if counted.insert(file.clone()) {
            let source = connection.send("GET", &format!("/assets/any/{file}"), "").await;
            assert!(!source.starts_with("{\"code\""), "{file} is not served");
            bytes += source.len();
            waiting.extend(named(source, file.split('/').next().unwrap()));
        }
    }
    bytes as f64 / 1000.0
}
