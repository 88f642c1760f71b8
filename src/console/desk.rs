//! The room desk.

use super::page::Page;

pub fn pages() -> Vec<Page> {
    Vec::new()
}
