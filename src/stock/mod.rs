//! Hotels, room types and their calendar.

mod calendar;
mod hotels;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    hotels::routes(api);
    calendar::routes(api);
}
