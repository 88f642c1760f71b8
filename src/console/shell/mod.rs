//! What every page shares.

pub mod assets;
mod error_page;
mod field;
mod format;
mod frame;
mod ids;
mod reads;
mod screen;
pub mod session;
mod values;
mod view;
mod visit;
mod words;

use std::sync::Arc;

use axum::Router;

pub use field::Named;
pub use format::{Amount, Day, Moment, Optional};
pub use frame::Frame;
pub use ids::{OfCampaign, OfGroup, OfHotel, OfLink, OfRequirement, OfSaleOrder};
pub use reads::{Read, read};
pub(super) use screen::Body;
pub use screen::{Screen, Shows};
pub use values::{ForScripts, Values, leaves};
pub use view::View;
pub use visit::Visit;

use crate::http::App;

pub fn routes(screens: Vec<Screen>) -> Router<Arc<App>> {
    screen::routes(screens).merge(session::routes()).merge(assets::routes()).fallback(error_page::no_such_address)
}

/// The first of the entries that share each key.
pub fn distinct<'a, T, K: Ord>(entries: impl IntoIterator<Item = &'a T>, key: impl Fn(&'a T) -> K) -> Vec<&'a T> {
    let mut seen = std::collections::BTreeSet::new();
    entries.into_iter().filter(|entry| seen.insert(key(entry))).collect()
}
