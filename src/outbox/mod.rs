//! The outbox, the anomaly ledger and the patrol.

use crate::http::Api;

pub fn routes(_api: &mut Api) {}
