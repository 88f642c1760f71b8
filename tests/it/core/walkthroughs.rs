//! The examples in the README and in docs/psql.md, run as they are written.

use std::process::Command;

use crate::support::{CLUSTER, Database, Instance, PASSWORD, assert_snapshot, holdfast, psql, succeed};

#[tokio::test]
async fn the_readme_books_a_room_on_the_demo() {
    let readme = std::fs::read_to_string("README.md").unwrap();
    let section = readme.split("## Book a room with curl").nth(1).unwrap();
    let blocks: Vec<&str> = section.split("```").collect();
    let (script, expected) = (blocks[1].strip_prefix("sh\n").unwrap(), blocks[3].strip_prefix("text\n").unwrap());

    let demo = Instance::start(holdfast().arg("demo").env("HOLDFAST_PASSWORD", PASSWORD));
    let script = script.replace("http://127.0.0.1:8080", &demo.base).replace("the printed password", PASSWORD);
    let printed = succeed(Command::new("sh").args(["-eu", "-c", &script]).env("no_proxy", "127.0.0.1"));
    let without_ids = regex::Regex::new(r#"Id":"\d+""#).unwrap();
    assert_eq!(without_ids.replace_all(&printed, r#"Id":"…""#), expected);
}

/// Each `sql` block is run, and the `text` block after it is what psql printed.
#[tokio::test]
async fn the_psql_page_shows_real_output() {
    let database = Database::empty().await;
    succeed(holdfast().arg("migrate").env("DATABASE_URL", &database.url));
    database.connect().await.stop_clock("2027-09-01 09:00+08").await;
    succeed(psql(&CLUSTER, &database.name).args(["-f", "sql/fixtures/staff.sql", "-f", "sql/fixtures/hotels.sql"]));

    let page = std::fs::read_to_string("docs/psql.md").unwrap();
    let mut blocks: Vec<String> = page.split("```").map(String::from).collect();
    for n in (1..blocks.len() - 2).step_by(2) {
        let Some(script) = blocks[n].strip_prefix("sql\n").filter(|_| blocks[n + 2].starts_with("text\n")) else {
            continue;
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, script).unwrap();
        let mut psql = psql(&CLUSTER, &database.name);
        psql.args(["-v", "ON_ERROR_STOP=0", "-v", "SHOW_CONTEXT=never", "-P", "footer=off"]);
        let output = psql.stdin(file.reopen().unwrap()).env("LC_ALL", "C").output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let lines: Vec<&str> = printed.trim_end().lines().map(str::trim_end).collect();
        blocks[n + 2] = format!("text\n{}\n", lines.join("\n"));
    }
    assert_snapshot("docs/psql.md", &blocks.join("```"));
}
