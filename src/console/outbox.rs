//! The anomaly desk, the outbox's queues, and the backups.

use askama::Template;
use macro_rules_attribute::derive;
use serde::Deserialize;

use super::shell::{Amount, Body, ForScripts, Moment, Named, Optional, Screen, View, Visit, distinct, leaves};
use crate::db::Fields;
use crate::http::{Id, Instant, NoInput, Page, Reply};
use crate::outbox::anomalies::{AnomalyOut, AnomalyOwnerOut, ListAnomaliesIn};
use crate::outbox::backups::BackupsOut;
use crate::outbox::choices::{AnomalyStatus, BackupKind};
use crate::outbox::kinds::EventKindOut;

const SECTION: &str = "值班|On call";

pub fn screens() -> Vec<Screen> {
    vec![
        Screen::staff("/anomalies", "outbox.list_anomalies", "异常|Anomalies", anomalies).menu(SECTION, "alert"),
        Screen::staff("/anomalies/{anomalyId}", "outbox.read_anomaly", "异常|Anomaly", anomaly).under("/anomalies"),
        Screen::staff("/outbox", "outbox.list_kinds", "对外发送|Outbox", kinds).menu(SECTION, "send"),
        Screen::staff("/backups", "outbox.list_backups", "备份|Backups", backups).menu(SECTION, "inbox"),
    ]
}

#[derive(Template, Body!)]
#[template(path = "outbox/anomalies.html")]
struct Anomalies {
    view: View,
    anomalies: Page<AnomalyOut>,
}

async fn anomalies(visit: Visit) -> Reply<Anomalies> {
    let (view, anomalies) = visit.read_list::<ListAnomaliesIn, _>("outbox.list_anomalies").await?;
    Ok(Anomalies { view, anomalies })
}

impl Anomalies {
    fn types(&self) -> Vec<(&String, &String)> {
        let each = distinct(&self.anomalies.records, |anomaly| &anomaly.r#type);
        each.into_iter().map(|anomaly| (&anomaly.r#type, &anomaly.title)).collect()
    }
}

#[derive(Deserialize, Fields!)]
#[serde(rename_all = "camelCase")]
struct OfAnomaly {
    anomaly_id: Id,
}

#[derive(Template, Body!)]
#[template(path = "outbox/anomaly.html")]
struct Anomaly {
    view: View,
    anomaly: AnomalyOut,
}

async fn anomaly(visit: Visit) -> Reply<Anomaly> {
    let (view, anomaly) = visit.read_one::<OfAnomaly, _>("outbox.read_anomaly").await?;
    Ok(Anomaly { view, anomaly })
}

impl Anomaly {
    /// Each fact's name, with its value in words.
    fn evidence(&self) -> Vec<(&str, String)> {
        let facts = leaves("", &self.anomaly.evidence).into_iter();
        let in_words = |name: &str, fact: String| match name {
            "why" => self.word("refundReason", fact),
            "status" => self.word("saleOrder", fact),
            "lastChangeAt" => serde_json::from_value::<Instant>(fact.into()).ok().time(),
            _ => Some(fact).or_dash(),
        };
        let shown = facts.filter(|(name, _)| !["orderNo", "pauseReason"].contains(name));
        shown.map(|(name, fact)| (name, in_words(name, fact))).collect()
    }

    /// What settling it so does. A type may say that for all its outcomes.
    fn effect(&self, outcome: &str) -> String {
        let effect = self.known_word("outcomeEffect", &self.anomaly.r#type);
        effect.map_or_else(|| self.word("outcomeEffect", outcome), str::to_owned)
    }
}

impl Named for &AnomalyOwnerOut {
    fn value_and_label(self) -> (String, String) {
        (self.user_id.to_string(), self.display_name.clone())
    }
}

#[derive(Template, Body!)]
#[template(path = "outbox/kinds.html")]
struct Kinds {
    view: View,
    kinds: Vec<EventKindOut>,
}

async fn kinds(visit: Visit) -> Reply<Kinds> {
    let (view, kinds) = visit.read_one::<NoInput, _>("outbox.list_kinds").await?;
    Ok(Kinds { view, kinds })
}

#[derive(Template, Body!)]
#[template(path = "outbox/backups.html")]
struct Backups {
    view: View,
    backups: BackupsOut,
}

async fn backups(visit: Visit) -> Reply<Backups> {
    let (view, backups) = visit.read_one::<NoInput, _>("outbox.list_backups").await?;
    Ok(Backups { view, backups })
}
