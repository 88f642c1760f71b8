//! The web console.

use crate::http::Api;

pub fn routes(_api: &mut Api) {}
