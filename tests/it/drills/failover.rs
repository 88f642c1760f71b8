use holdfast::PrivatePostgres;
use nix::sys::signal::{Signal, kill};

use super::freeze::postmaster;
use super::neighbour::Neighbour;
use super::traffic::Traffic;
use crate::support::{Caller, Instance, Sql, create_with_fixtures, folder_of, free_port, succeed};

#[tokio::test]
async fn failing_over_to_a_synchronous_standby_loses_nothing_acknowledged() {
    let primary_port = free_port();
    let settings = ["fsync=off", "listen_addresses=127.0.0.1", &format!("port={primary_port}")];
    let primary = PrivatePostgres::temporary(&settings).unwrap();
    create_with_fixtures(&primary, "holdfast");

    let mut standby = Neighbour::new();
    let backup = ["--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--dbname"];
    succeed(standby.command(primary.program("pg_basebackup")).args(backup).arg(primary.url("postgres")));
    let on_primary = Sql::connect(&primary.url("holdfast")).await;
    on_primary.run("alter system set synchronous_standby_names = '*'").await;
    on_primary.run("select pg_reload_conf()").await;

    let standby_port = free_port();
    let standby_url = format!("postgresql://holdfast@127.0.0.1:{standby_port}/holdfast");
    let mut postgres = standby.command(primary.program("postgres"));
    postgres.args(["-D", "data", "-F", "-h", "127.0.0.1", "-k", "", "-p", &standby_port.to_string()]);
    standby.start(&mut postgres, &standby_url).await;
    on_primary.run("checkpoint").await;
    on_primary.wait_until("exists (select from pg_stat_replication where sync_state = 'sync')").await;

    // The standby is named first, and must be passed over until it is promoted.
    let url = format!("postgresql://holdfast@127.0.0.1:{standby_port},127.0.0.1:{primary_port}/holdfast");
    let instances = [(); 2].map(|()| Instance::serve(&url, ""));
    let traffic = Traffic::start(&on_primary, &[&instances[0].base, &instances[1].base]).await;
    traffic.wait_for_more(100).await;

    kill(postmaster(&folder_of(&primary)), Signal::SIGQUIT).unwrap();
    drop(primary);
    Caller::anonymous(&instances[0].base).get("/readyz").await.refused(503);
    let on_standby = Sql::connect(&standby_url).await;
    assert!(on_standby.value::<bool>("select pg_promote()").await);
    traffic.wait_for_more(100).await;

    let codes = traffic.finish(&on_standby).await;
    assert!(codes.iter().all(|code| [200, 503, 100503].contains(code)), "{codes:?}");
}
