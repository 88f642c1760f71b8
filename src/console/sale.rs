//! Campaigns, the live board, and the buyer's page.

use super::page::Page;

pub fn pages() -> Vec<Page> {
    Vec::new()
}
