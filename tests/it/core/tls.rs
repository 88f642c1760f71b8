//! A `DATABASE_URL` with TLS works here exactly when it works in psql.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;

use holdfast::PrivatePostgres;

use crate::support::{CLUSTER, folder_of, free_port, holdfast, succeed};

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
    ] {
        let root = root.map(|name| format!("&sslrootcert={}", path(name))).unwrap_or_default();
        let url = format!("postgresql://holdfast@{host}:{port}/postgres?sslmode={mode}{root}");
        let in_psql = Command::new(server.program("psql")).args(["-X", &url, "-c", "select"]).output().unwrap();
        let here = holdfast().arg("migrate").env("DATABASE_URL", &url).output().unwrap();
        assert_eq!((in_psql.status.success(), here.status.success()), (works, works), "{url}: {here:?}");
    }
}
