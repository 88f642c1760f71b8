//! Drivers, vehicles and HOLD notices.

mod driver_link;
mod holds;
mod notices;
mod roster;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    roster::routes(api);
    holds::routes(api);
    notices::routes(api);
    driver_link::routes(api);
}
