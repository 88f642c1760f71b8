use serde_json::json;

use super::neighbour::Neighbour;
use super::traffic::Traffic;
use crate::support::partner::{Partner, Service};
use crate::support::{CLUSTER, Caller, Database, Instance, PASSWORD, folder_of, free_port};

#[tokio::test]
#[ignore = "needs PgBouncer"]
async fn two_instances_migrate_serve_and_send_through_transaction_pooling() {
    let (database, mut bouncer, port) = (Database::with_fixtures().await, Neighbour::new(), free_port());
    let sql = database.connect().await;
    let settings = format!(
        "[databases]\n* = host={} user=holdfast\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
         unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 5\nserver_round_robin = 1\n",
        folder_of(&CLUSTER)
    );
    std::fs::write(bouncer.folder.path().join("pgbouncer.ini"), settings).unwrap();
    let url = format!("postgresql://holdfast@127.0.0.1:{port}/{}", database.name);
    let mut command = bouncer.command("pgbouncer");
    command.arg("pgbouncer.ini").env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
    bouncer.start(&mut command, &url).await;

    sql.run("update core.installed_rules set checksum = 'older'").await;
    let partner = Partner::start();
    let instances = [(); 2].map(|()| Instance::serve(&url, &partner.config()));
    assert!(instances[0].log().contains("installed the rules"));
    let traffic = Traffic::start(&sql, &[&instances[0].base, &instances[1].base]).await;
    traffic.wait_for_more(100).await;

    let manager = Caller::anonymous(&instances[1].base).signed_in("fleet", PASSWORD).await;
    let driver = manager.post("/admin/fleet/drivers", json!({"name": "示例司机甲", "phone": "13800000001"})).await.ok();
    let vehicle = manager.post("/admin/fleet/vehicles", json!({"plate": "云P00001", "seats": 7})).await.ok();
    let day: String = sql.value("select (core.today() + 9)::text").await;
    let hold = json!({"driverId": driver["driverId"], "vehicleId": vehicle["vehicleId"], "from": day, "to": day});
    manager.post("/admin/fleet/assignments/hold", hold).await.ok();
    sql.wait_until("exists (select from outbox.event where outcome = 'ACCEPTED')").await;

    assert_eq!(traffic.finish(&sql).await, [200]);
    assert_eq!(partner.records(Service::Messages).len(), 1);
    for log in instances.iter().map(Instance::log) {
        assert!(log.contains("behind a connection pooler") && !log.contains("ERROR"), "{log}");
    }
}
