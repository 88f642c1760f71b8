//! Hotels, room types and their calendar.

mod calendar;
pub mod columns;
mod hotels;
mod rates;

pub use rates::Rates;

use crate::http::Api;
use crate::sheets::import;

pub fn routes(api: &mut Api) {
    hotels::routes(api);
    calendar::routes(api);
    import::routes::<Rates>(api, "/v3/admin/resource/import/rates");
}
