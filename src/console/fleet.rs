//! Dispatch, and the driver's page.

use super::page::Page;

pub fn pages() -> Vec<Page> {
    Vec::new()
}
