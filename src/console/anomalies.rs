//! The anomaly desk, the outbox's queues, and the backups.

use super::page::{Page, template};

const SECTION: &str = "值班|On call";

pub fn pages() -> Vec<Page> {
    vec![
        Page::staff("/anomalies", "outbox.list_anomalies", "异常|Anomalies", template!("anomalies/list.html"))
            .read("anomalies", "outbox.list_anomalies(actor, $status, $type, $severity, $tier, $page::integer, 50)")
            .menu(SECTION, "alert"),
        Page::staff("/anomalies/{anomalyId}", "outbox.read_anomaly", "异常|Anomaly", template!("anomalies/one.html"))
            .read("anomaly", "outbox.read_anomaly(actor, $anomalyId::bigint)")
            .under("/anomalies"),
        Page::staff("/outbox", "outbox.list_kinds", "对外发送|Outbox", template!("anomalies/outbox.html"))
            .read("kinds", "outbox.list_kinds(actor)")
            .menu(SECTION, "send"),
        Page::staff("/backups", "outbox.list_backups", "备份|Backups", template!("anomalies/backups.html"))
            .read("backups", "outbox.list_backups(actor)")
            .menu(SECTION, "inbox"),
    ]
}
