//! A `serve` with a private database, as an operator with no engineer runs it.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{Answer, Caller, Instance, PASSWORD, eventually, holdfast, succeed};

pub struct OwnFolder(pub TempDir);

impl OwnFolder {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
        Self(folder)
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn run(&self, args: &[&str]) -> Command {
        let mut command = holdfast();
        command.args(args).env("HOLDFAST_DATA_DIR", self.0.path());
        command
    }
}

pub fn private_url(server: &Instance) -> String {
    server.banner.split("psql '").nth(1).unwrap().split('\'').next().unwrap().into()
}

pub async fn first_admin(server: &Instance, database_url: &str) -> Caller {
    let mut add = holdfast();
    add.args(["user", "add", "boss", "--role", "SUPER_ADMIN"]).env("HOLDFAST_PASSWORD", PASSWORD);
    succeed(add.env("DATABASE_URL", database_url));
    Caller::anonymous(&server.base).signed_in("boss", PASSWORD).await
}

pub async fn add_hotel(admin: &Caller, name: &str) -> Answer {
    let hotel = json!({"name": name, "city": "丽江", "settleType": "cash"});
    admin.with_header("x-language", "en").post("/v3/admin/resource/hotels", hotel).await
}

pub async fn wait_until_ready(base: &str) {
    eventually("it is ready", || async { Caller::anonymous(base).get("/readyz").await.code == 200 }).await;
}
