//! An order from its entry to its end.

pub mod entry;
pub mod finalize;
pub mod guide_sheet;
pub mod history;
pub mod ownership;
pub mod reads;
pub mod routes;
pub mod wants;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    entry::routes(api);
    finalize::routes(api);
    guide_sheet::routes(api);
    history::routes(api);
    ownership::routes(api);
    reads::routes(api);
    routes::routes(api);
    wants::routes(api);
}
