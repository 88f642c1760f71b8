//! The examples in docs/operations.md, as they are printed there.

use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;

use crate::support::{App, HTTP, eventually, free_port};

fn example(language: &str) -> String {
    let page = std::fs::read_to_string("docs/operations.md").unwrap();
    page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap().into()
}

struct Caddy(Child);

impl Drop for Caddy {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[tokio::test]
#[ignore = "needs Caddy"]
async fn behind_caddy_no_request_fails_when_an_instance_stops() {
    let (app, folder) = (App::start().await, tempfile::tempdir().unwrap());
    let (mut second, base) = (app.another_instance(), format!("http://127.0.0.1:{}", free_port()));
    // Only the addresses change. Caddy stays on loopback, and asks nobody for a certificate.
    let site = example("caddyfile")
        .replace("holdfast.example.com", &base)
        .replace("127.0.0.1:8080", app.server.address())
        .replace("127.0.0.1:8081", second.address());
    let file = folder.path().join("Caddyfile");
    std::fs::write(&file, format!("{{\nadmin off\nauto_https off\ndefault_bind 127.0.0.1\n}}\n{site}")).unwrap();
    let mut caddy = Command::new("caddy");
    caddy.args(["run", "--config"]).arg(file).env_clear().env("HOME", folder.path()).stderr(Stdio::null());
    let _caddy = Caddy(caddy.spawn().expect("caddy is installed"));
    eventually("Caddy listens", || async { HTTP.get(format!("{base}/readyz")).send().await.is_ok() }).await;

    let admin = app.user("admin").await.at(&base);
    second.signal(Signal::SIGTERM);
    second.wait();
    // Only the first request to meet the stopped instance is tried again, so each has a body to lose.
    for n in 0..20 {
        super::own_folder::add_hotel(&admin, &format!("酒店{n}")).await.ok();
    }
    assert!(HTTP.get(format!("{base}/metrics")).send().await.unwrap().status().is_client_error());
}

#[test]
#[ignore = "needs systemd-analyze"]
fn systemd_finds_no_fault_in_the_unit() {
    let (unit, folder) = (example("ini"), tempfile::tempdir().unwrap());
    let file = folder.path().join("holdfast.service");
    std::fs::write(&file, unit.replace("/usr/local/bin/holdfast", env!("CARGO_BIN_EXE_holdfast"))).unwrap();
    let verdict = Command::new("systemd-analyze").arg("verify").arg(&file).output().expect("systemd is installed");
    // An unknown key is only a warning.
    assert!(verdict.status.success() && !String::from_utf8_lossy(&verdict.stderr).contains("holdfast"), "{verdict:?}");

    // What it cannot know: `After=` alone starts nothing, and the data must go where systemd has made room.
    let value = |key: &str| unit.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_else(|| panic!("no {key}"));
    assert!(value("After=").contains(value("Wants=")));
    assert_eq!(value("Environment=HOLDFAST_DATA_DIR="), format!("/var/lib/{}", value("StateDirectory=")));
}
