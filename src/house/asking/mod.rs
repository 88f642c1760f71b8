//! Asking hotels, their answers, and what they must be told.

pub mod amendments;
pub mod inquiries;
pub mod tasks;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    inquiries::routes(api);
    tasks::routes(api);
}
