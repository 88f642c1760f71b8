//! Every route of the OpenAPI document, with no token and with each role, against the lists in `tests/it/roles`.
//! A line there is a method, a path, and then roles (SUPER_ADMIN is implied), `all`, `open` or `buyer`.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::Value;

use crate::support::{App, Caller, PASSWORD};

const STAFF: [(&str, &str); 7] = [
    ("admin", "SUPER_ADMIN"),
    ("coordinator1", "HOUSE_COORDINATOR"),
    ("lead", "HOUSE_LEAD"),
    ("entry", "ORDER_ENTRY"),
    ("fleet", "VEHICLE_MANAGER"),
    ("revenue", "REVENUE_MANAGER"),
    ("finance", "FINANCE"),
];
const WRONG_ROLE: [i64; 3] = [403, 808090, 808091];

fn listed_routes() -> BTreeMap<(String, String), Vec<String>> {
    let files = std::fs::read_dir("tests/it/roles").unwrap();
    let text: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap() + "\n").collect();
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines
        .map(|line| {
            let mut words = line.split_whitespace().map(String::from);
            ((words.next().unwrap(), words.next().unwrap()), words.collect())
        })
        .collect()
}

/// The envelope's code, or the status of a reply that is a file. Ids name nothing, so little is written.
async fn code(caller: &Caller, method: &str, template: &str) -> i64 {
    let segments: Vec<&str> =
        template.split('/').map(|part| if part.starts_with('{') { "404404" } else { part }).collect();
    let request = caller.request(Method::from_bytes(method.as_bytes()).unwrap(), &segments.join("/"));
    let response = request.send().await.unwrap();
    let status = response.status().as_u16().into();
    response.json::<Value>().await.ok().and_then(|body| body["code"].as_i64()).unwrap_or(status)
}

#[tokio::test]
async fn every_route_admits_its_roles_and_no_other() {
    let app = App::start().await;
    let mut listed = listed_routes();
    let mut faults = Vec::new();

    let document = app.openapi().await;
    let mut paths: Vec<_> = document["paths"].as_object().unwrap().iter().collect();
    let ends_tokens = |path: &str| path.ends_with("/auth/logout") || path.ends_with("/auth/rotate-key");
    paths.sort_by_key(|(path, _)| ends_tokens(path));
    for (path, methods) in paths {
        for (method, operation) in methods.as_object().unwrap() {
            let method = method.to_uppercase();
            let Some(allowed) = listed.remove(&(method.clone(), path.clone())) else {
                faults.push(format!("{method} {path} is not listed"));
                continue;
            };
            let allows = |word: &str| allowed.iter().any(|listed| listed == word);
            let anonymous = code(&app.anonymous(), &method, path).await;
            if allows("open") == operation.get("security").is_some() || anonymous == 500 {
                faults.push(format!("{method} {path} is documented otherwise, or fails: {anonymous}"));
            }
            if allows("open") {
                continue;
            } else if anonymous != 401 {
                faults.push(format!("{method} {path} gave {anonymous} with no token"));
            }
            for (username, role) in STAFF {
                let caller =
                    if ends_tokens(path) { app.sign_in(username, PASSWORD).await } else { app.user(username).await };
                let code = code(&caller, &method, path).await;
                let as_listed = if allows("buyer") {
                    code == 401
                } else if role == "SUPER_ADMIN" || allows("all") || allows(role) {
                    !WRONG_ROLE.contains(&code) && ![401, 404, 405, 500].contains(&code)
                } else {
                    WRONG_ROLE.contains(&code)
                };
                if !as_listed {
                    faults.push(format!("{method} {path} gave {code} to {role}"));
                }
            }
        }
    }
    faults.extend(listed.keys().map(|(method, path)| format!("{method} {path} is listed, but is no route")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
