//! The desk's imports and exports.

use crate::http::Api;

pub fn routes(_api: &mut Api) {}
