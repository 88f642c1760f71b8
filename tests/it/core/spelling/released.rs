use crate::support::{CLUSTER, Database, Sql, psql, succeed};

fn run_file(database: &Database, path: &str) {
    succeed(psql(&CLUSTER, &database.name).args(["-1", "-f", path]));
}

/// The data of `released.sql`, entered before the ninth migration and then upgraded.
async fn upgraded() -> (Database, Sql) {
    let database = Database::empty().await;
    let mut migrations: Vec<(u32, String)> = std::fs::read_dir("migrations")
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .map(|name| (name[1..name.find('_').unwrap()].parse().unwrap(), format!("migrations/{name}")))
        .collect();
    migrations.sort();
    for (version, path) in migrations {
        run_file(&database, &path);
        if version == 8 {
            run_file(&database, "tests/it/core/spelling/released.sql");
        }
    }
    run_file(&database, "sql/install.sql");
    let sql = database.connect().await;
    (database, sql)
}

async fn assert_refused(sql: &Sql, call: &str, code: &str) {
    let refusal = sql.refusal(&format!("select {call}")).await;
    assert!(refusal.message().starts_with(code), "{call}: {refusal}");
}

fn new_order(order_no: &str) -> String {
    format!(r#"house.create_order(0, '{order_no}', '2090-01-01', '[{{"city": "丽江", "roomCount": 1}}]')"#)
}

#[tokio::test]
async fn stored_twins_stay_apart_and_usable_and_get_no_third() {
    let (_database, sql) = upgraded().await;
    let orders = "select concat_ws(' ', house.order_id('yn-1'), house.order_id('YN-1'), house.order_id('Yn-1'))";
    assert_eq!(sql.value::<String>(orders).await, "1 2");
    let codes = "select string_agg(house.departure_code(code), ' ') from unnest('{g-1,G-1,Ｇ-1}'::text[]) code";
    assert_eq!(sql.value::<String>(codes).await, "g-1 G-1 g-1");
    for filter in ["p_keyword => 'yn-1'", "p_keyword => '张三'", "p_keyword => '19900000012'", "p_city => '丽江'"] {
        let total = format!("select house.list_requirements(0, {filter}) ->> 'total'");
        assert_eq!(sql.value::<String>(&total).await, "2", "{filter}");
    }

    sql.run(
        "select house.begin_exception(0, id, '核对') from house.tour_order;
         select stock.update_hotel(0, id, name, city, 'cash') from stock.hotel;
         select stock.update_room_type(0, id, name, '双床') from stock.room_type;
         select fleet.update_driver(0, id, name, phone, true) from fleet.driver",
    )
    .await;
    assert_eq!(sql.count("stock.hotel where settle_type = 'cash'").await, 2);
    assert_refused(&sql, &new_order("Yn-1"), "809003").await;
    assert_refused(&sql, "stock.create_room_type(0, 1, '标  间', '标间')", "809014").await;
    assert_refused(&sql, "fleet.create_driver(0, '王  五', '19900000021')", "811003").await;

    sql.run("select stock.update_hotel(0, 1, '示例(西门)')").await;
    assert_refused(&sql, "stock.create_hotel(0, '示例[东门]', '丽江', 'sign')", "809013").await;
    assert_refused(&sql, "stock.update_hotel(0, 2, '示例[西门]')", "809013").await;
}

#[tokio::test]
async fn a_hold_made_before_its_order_moved_is_flagged_by_the_upgrade() {
    let (_database, sql) = upgraded().await;
    let moved = "select array_agg(order_moved order by assignment_group_id) from ops.driver_holds";
    assert_eq!(sql.value::<Vec<bool>>(moved).await, [true, false]);
}

#[tokio::test]
async fn an_index_is_built_again_when_the_rule_changes_and_only_then() {
    let (database, sql) = upgraded().await;
    let index = "select 'house.one_order_per_number'::regclass::oid::bigint";
    let first: i64 = sql.value(index).await;
    run_file(&database, "sql/install.sql");
    assert_eq!(sql.value::<i64>(index).await, first);

    // As if an earlier release had had a stricter rule, and had let a twin in.
    sql.run(
        "create or replace function core.name_key(p_name text) returns text language sql immutable as 'select p_name';
         call core.define_key_index('one_order_per_number', 'house.tour_order', 'core.name_key(order_no)', true)",
    )
    .await;
    sql.run(&format!("select {}, {}", new_order("AB"), new_order("ab"))).await;
    run_file(&database, "sql/install.sql");
    assert_eq!(sql.count("house.tour_order").await, 4);
    assert_refused(&sql, &new_order("Ab"), "809003").await;
}
