//! The pages that are made from the product.

use crate::support::{App, Database, assert_snapshot};

#[tokio::test]
async fn openapi() {
    let document = App::start().await.openapi().await;
    assert_snapshot("docs/openapi.json", &(serde_json::to_string_pretty(&document).unwrap() + "\n"));
}

async fn assert_page(path: &str, introduction: &str, body: &str) {
    let database = Database::with_fixtures().await;
    let body: String = database.connect().await.value(body).await;
    assert_snapshot(path, &format!("{introduction}\n{body}\n"));
}

#[tokio::test]
async fn errors() {
    let introduction = "# Error codes

Generated from the catalogue, `core.error`. A six-digit code comes with HTTP 200; any other code is the HTTP status.
Programs should read the code: a message may be reworded. `{1}` is filled in with the cause.

| Code | Retry unchanged? | Message | With `X-Language: en` |
|---|---|---|---|";
    let rows = r"select regexp_replace(string_agg(
          format('| %s | %s | %s | %s |', code, case when retryable then 'yes' end, replace(message_zh, '|', '\|'),
            replace(message_en, '|', '\|')),
          E'\n' order by code, name), '%(\d)\$s', '{\1}', 'g')
        from core.error";
    assert_page("docs/errors.md", introduction, rows).await;
}

#[tokio::test]
async fn states() {
    let introduction = "# State machines

Generated from `core.transition`. A trigger refuses any other change of a table's `status`, and logs these in
`core.transition_log`.
";
    let diagrams = r"select string_agg(diagram, E'\n\n' order by machine) from (
          select machine, format(E'## %s\n\n```mermaid\nstateDiagram-v2\n%s\n```', machine,
            string_agg(format('  %s --> %s: %s', from_state, to_state, event), E'\n' order by from_state, event))
            as diagram
          from core.transition group by machine) machines";
    assert_page("docs/states.md", introduction, diagrams).await;
}

#[tokio::test]
async fn settings() {
    let introduction = "# Business settings

Generated from `core.setting`. Change one in the console, with `PUT /v3/admin/settings`, or with
`select ops.set_setting(name, value)`. The change is audited, and live on every instance at once.
A duration needs its unit, as in `3s`, `15min` or `24h`. A value may have 1,000 characters.

| Name | Default | Range | Meaning |
|---|---|---|---|";
    let rows = r"select string_agg(format('| `%s` | %s | %s | %s |', name, '`' || nullif(default_value, '') || '`',
          coalesce(least_value || ' to ' || greatest_value, replace(kind, '_', ' ')), description), E'\n' order by name)
        from core.setting";
    assert_page("docs/settings.md", introduction, rows).await;
}

#[tokio::test]
async fn sql_reference() {
    let introduction = "# SQL reference

Generated from the database. These functions and views are public; [psql](psql.md) shows how to use them.
A parameter with `?` may be left out. A super admin may call every operation, and one that lists no role checks none.
";
    let sections = r"with routines as (
          select p.pronamespace::regnamespace::text as domain, p.proname as name, o.roles,
            format('%s(%s)%s', p.oid::regproc,
              regexp_replace(pg_get_function_arguments(p.oid), ' DEFAULT [^,]+', '?', 'g'),
              ': ' || substring(pg_get_function_result(p.oid) from '^(?:TABLE\(|SETOF )([^)]*)')) as form,
            obj_description(p.oid) as summary
          from pg_proc p
          left join core.operation o on o.name = p.oid::regproc::text and p.proargnames[1] = 'p_actor_id'
          where p.pronamespace::regnamespace::text !~ '^(pg_|information_schema|public)'
            and obj_description(p.oid) is not null
          union all
          select 'ops', c.relname, null, format('%s: %s', c.oid::regclass,
              (select string_agg(attname, ', ' order by attnum) from pg_attribute where attrelid = c.oid)),
            obj_description(c.oid)
          from pg_class c where c.relnamespace = 'ops'::regnamespace and c.relkind = 'v'
        )
        select string_agg(section, E'\n\n' order by domain) from (
          select domain, format(E'## %s\n\n| Function or view | Does | Roles |\n|---|---|---|\n%s', domain,
            string_agg(format('| `%s` | %s | %s |', form, replace(summary, E'\n', ' '),
              coalesce(nullif(array_to_string(roles[2:], ', '), ''), roles[1])),
              E'\n' order by name)) as section
          from routines group by domain) domains";
    assert_page("docs/sql-reference.md", introduction, sections).await;
}
