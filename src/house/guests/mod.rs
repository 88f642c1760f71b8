//! An order's guests.

pub mod erasure;
pub mod rooming;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    erasure::routes(api);
    rooming::routes(api);
}
