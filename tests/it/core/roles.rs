//! Every route of the OpenAPI document, with no token and with each role, against the lists in `tests/it/roles`.
//! A line there is a method, a path, and then roles (SUPER_ADMIN is implied), `all`, `open` or `buyer`.
//! A route that lacks its input is refused before its function runs, so every operation is called in SQL too.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::Value;

use crate::support::{App, Caller, Database, PASSWORD, Sql};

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

/// Each operation with nulls for its arguments, as each role that it does not list, and as a disabled account.
const WRONG_CALLS: &str = "
    select format('select %s(%s)', o.name, concat_ws(', ', u.id, (
        select string_agg('null::' || type::regtype, ', ' order by n)
        from unnest(p.proargtypes) with ordinality arguments (type, n) where n > 1))) as call,
      case when u.disabled_at is not null then 'NOT_SIGNED_IN'
        else coalesce(o.refusal_by_role ->> u.role, o.refusal_by_role ->> '*', 'FORBIDDEN') end as refusal
    from core.operation o join pg_proc p on p.oid = to_regproc(o.name), core.app_user u
    where p.proargnames[1] = 'p_actor_id' and (u.role <> all (o.roles) or u.disabled_at is not null)";

async fn calls_not_refused_for_their_role(sql: &Sql) -> Vec<String> {
    let wrong_calls = sql.rows(WRONG_CALLS).await;
    assert!(wrong_calls.len() > 700, "{}", wrong_calls.len());
    let mut faults = Vec::new();
    for wrong in wrong_calls {
        let call = wrong["call"].as_str().unwrap();
        let error = sql.0.batch_execute(call).await.err();
        let refusal = error.as_ref().and_then(|error| error.as_db_error()?.constraint());
        if refusal != wrong["refusal"].as_str() {
            faults.push(format!("{call} gave {refusal:?}"));
        }
    }
    faults
}

#[tokio::test]
async fn every_operation_refuses_each_wrong_role_in_sql_and_a_missing_check_is_noticed() {
    let database = Database::with_fixtures().await;
    let sql = database.connect().await;
    sql.run("select core.disable_user(0, (core.create_user(0, 'gone', null, 'SUPER_ADMIN') ->> 'userId')::bigint)")
        .await;
    assert_eq!(sql.count("core.role where name not in (select role from core.app_user)").await, 0);
    assert_eq!(calls_not_refused_for_their_role(&sql).await, [""; 0]);

    let sound: String = sql.value("select pg_get_functiondef('core.set_setting'::regproc)").await;
    sql.run(&sound.replace("perform core.begin_command(p_actor_id, 'core.set_setting');", "")).await;
    let faults = calls_not_refused_for_their_role(&sql).await;
    assert!(faults.len() >= 7 && faults.iter().all(|fault| fault.contains("core.set_setting(")), "{faults:?}");
}

#[tokio::test]
async fn a_function_that_does_not_authorize_under_its_own_name_cannot_be_exposed() {
    let database = Database::with_fixtures().await;
    let sql = database.connect().await;
    let declare = |check: &str| {
        format!(
            "create or replace function core.trial(p_actor_id bigint) returns void language plpgsql as $$ begin
               {check}
             end $$;
             call core.expose('core.trial', '{{}}', 'A trial.')"
        )
    };
    for check in [
        "",
        "perform core.authorize(p_actor_id, 'core.read_own_user');",
        "perform core.authorize(p_actor_id, 'core.trial_2');",
        "perform core.begin_command(core.system_actor(), 'core.trial');",
        "perform core.record(p_actor_id, 'core.trial', 'user', 1);",
        "-- perform core.authorize(p_actor_id, 'core.trial');",
        "/* perform core.authorize(p_actor_id, 'core.trial'); */",
    ] {
        assert!(sql.refusal(&declare(check)).await.message().contains("under its own name"), "{check}");
    }
    sql.run(&declare("perform core.begin_command(p_actor_id, 'core.trial');")).await;
}
