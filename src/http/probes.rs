//! What supervisors and monitoring ask: is the process up, is its database, and the metrics.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder};
use serde::{Deserialize, Serialize};

use super::{App, Reply, client, envelope, token};
use crate::config::Secret;
use crate::db::{Db, Error, args};

const READY_TIME_LIMIT: Duration = Duration::from_secs(2);
const BUCKET_SECONDS: [f64; 11] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 3.0, 10.0];
const BUCKET_SIZES: [f64; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0];

pub fn routes(metrics_token: Option<Secret>, gauge_functions: Vec<&'static str>) -> anyhow::Result<Router<Arc<App>>> {
    let recorder = PrometheusBuilder::new()
        .set_buckets(&BUCKET_SECONDS)?
        .set_buckets_for_metric(Matcher::Suffix("_batch_size".into()), &BUCKET_SIZES)?
        .install_recorder()?;
    let upkept = recorder.clone();
    // Samples pile up until they are folded into their buckets, scraped or not.
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkept.run_upkeep();
        }
    });

    let metrics = move |State(app): State<Arc<App>>, head: Parts| async move {
        let has_token = (metrics_token.as_ref().zip(token::bearer(&head.headers)))
            .is_some_and(|(wanted, given)| verify_slices_are_equal(wanted.expose().as_ref(), given.as_ref()).is_ok());
        if !has_token && !client::is_local(&head) {
            return Err(Error::named("METRICS_NEED_TOKEN", []));
        }
        app.db.report_metrics();
        // The process's own metrics matter most when the database does not answer.
        let read = tokio::time::timeout(READY_TIME_LIMIT, report_gauges(&app.db, &gauge_functions)).await;
        metrics::gauge!("holdfast_db_up").set(u8::from(matches!(read, Ok(Ok(())))));
        Ok(([(CONTENT_TYPE, "text/plain; version=0.0.4")], recorder.render()))
    };
    Ok(Router::new()
        .route("/healthz", get(async || envelope::success(&())))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics)))
}

async fn ready(State(app): State<Arc<App>>) -> Reply<Response> {
    let checked = tokio::time::timeout(READY_TIME_LIMIT, app.db.check_ready()).await;
    checked.map_err(|cause| Error::Unavailable(cause.into()))?.map(|()| envelope::success(&()))
}

#[derive(Deserialize, Serialize)]
struct Gauge {
    name: String,
    labels: BTreeMap<String, String>,
    value: f64,
}

/// These come from the database, and so are the same on every instance.
async fn report_gauges(db: &Db, functions: &[&str]) -> Reply<()> {
    for function in functions {
        for gauge in db.call::<Vec<Gauge>>(function, args! {}).await? {
            metrics::gauge!(gauge.name, &Vec::from_iter(gauge.labels)).set(gauge.value);
        }
    }
    Ok(())
}
