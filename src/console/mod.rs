//! The web console. Pages are rendered here from the SQL read functions, and write through the public REST routes.

mod admin;
mod anomalies;
mod assets;
pub mod cookies;
mod data;
mod desk;
mod field;
mod fleet;
mod format;
mod frame;
mod group;
mod hotels;
mod page;
mod reads;
mod sale;
mod session;
mod shop;
mod view;
mod words;

pub use frame::ErrorPage;

use crate::http::Api;

pub fn routes(api: &mut Api) {
    // In the order of the menu, whose first entry is a role's home page.
    let pages = [desk::pages, hotels::pages, fleet::pages, sale::pages, anomalies::pages, admin::pages, shop::pages];
    api.merge(page::routes(pages.iter().flat_map(|pages| pages()).collect()));
    api.merge(session::routes());
    api.merge(shop::routes());
    api.merge(assets::routes());
}
