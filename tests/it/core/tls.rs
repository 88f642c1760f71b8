//! A `DATABASE_URL` with TLS or several hosts works here exactly when it works in psql.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;

use holdfast::PrivatePostgres;

use crate::support::{CLUSTER, Database, folder_of, free_port, holdfast, succeed};

#[test]
fn each_sslmode_agrees_with_psql() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    for name in ["server", "stranger"] {
        let subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
        let files = ["-keyout", &path(&format!("{name}.key")), "-out", &path(&format!("{name}.crt"))];
        let key = ["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"];
        succeed(Command::new("openssl").args(key).args(subject).args(files));
    }
    let account = std::fs::metadata(folder_of(&CLUSTER)).unwrap().uid();
    std::os::unix::fs::chown(path("server.key"), Some(account), None).unwrap();

    let port = free_port();
    let (certificate, key) = (path("server.crt"), path("server.key"));
    let settings = format!(
        "fsync=off ssl=on ssl_cert_file={certificate} ssl_key_file={key} listen_addresses=127.0.0.1 port={port}"
    );
    let server = PrivatePostgres::temporary(&settings.split(' ').collect::<Vec<_>>()).unwrap();

    for (host, mode, root, works) in [
        ("localhost", "prefer", None, true),
        ("127.0.0.1", "require", None, true),
        ("127.0.0.1", "verify-ca", Some("server.crt"), true),
        ("localhost", "verify-full", Some("server.crt"), true),
        ("127.0.0.1", "verify-full", Some("server.crt"), false),
        ("localhost", "verify-ca", Some("stranger.crt"), false),
        ("localhost", "require", Some("stranger.crt"), false),
        ("127.0.0.1", "verify-ca", None, false),
    ] {
        let root = root.map(|name| format!("&sslrootcert={}", path(name))).unwrap_or_default();
        let url = format!("postgresql://holdfast@{host}:{port}/postgres?sslmode={mode}{root}");
        // The server's certificate stands in for one that a public authority has signed.
        assert_agreement(&server, &url, &[("SSL_CERT_FILE", &certificate), ("HOME", &path(""))], works);
    }

    std::fs::create_dir(path(".postgresql")).unwrap();
    std::fs::copy(path("stranger.crt"), path(".postgresql/root.crt")).unwrap();
    let url = format!("postgresql://holdfast@localhost:{port}/postgres?sslmode=require");
    assert_agreement(&server, &url, &[("HOME", &path(""))], false);

    let url = format!("postgresql://holdfast@localhost:{port}/postgres?sslmode=verify-full&sslrootcert={certificate}");
    succeed(holdfast().args(["backup", &path("over-tls.dump")]).env("DATABASE_URL", url));
}

#[tokio::test]
async fn several_hosts_and_the_choice_among_them_agree_with_psql() {
    let (database, nowhere) = (Database::with_fixtures().await, tempfile::tempdir().unwrap());
    let hosts = format!("{},{}", nowhere.path().display(), folder_of(&CLUSTER));
    let (url, bare) = (&database.url, format!("postgresql://holdfast@/{}", database.name));
    assert_agreement(&CLUSTER, &bare, &[("PGHOST", &hosts), ("PGPORT", "1,5432")], true);
    assert_agreement(&CLUSTER, &format!("{bare}?host={hosts}"), &[], true);
    assert_agreement(&CLUSTER, url, &[("PGTARGETSESSIONATTRS", "standby")], false);
    for (wanted, works) in [("primary", true), ("prefer-standby", true), ("standby", false), ("best", false)] {
        assert_agreement(&CLUSTER, &format!("{url}&target_session_attrs={wanted}"), &[], works);
    }
}

#[track_caller]
fn assert_agreement(server: &PrivatePostgres, url: &str, variables: &[(&str, &str)], works: bool) {
    let mut psql = Command::new(server.program("psql"));
    let in_psql = psql.args(["-X", url, "-c", "select"]).envs(variables.iter().copied()).output().unwrap();
    let here = holdfast().arg("migrate").env("DATABASE_URL", url).envs(variables.iter().copied()).output().unwrap();
    assert_eq!((in_psql.status.success(), here.status.success()), (works, works), "{url}: {here:?}");
}
