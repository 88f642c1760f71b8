//! A requirement's rooms.

pub mod candidates;
pub mod writes;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    candidates::routes(api);
    writes::routes(api);
}
