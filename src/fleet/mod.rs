//! Drivers, vehicles and HOLD notices.

use crate::http::Api;

pub fn routes(_api: &mut Api) {}
