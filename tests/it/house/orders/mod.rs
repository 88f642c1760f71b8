//! An order from its entry to its end.

mod entry;
pub mod finalize;
mod lists;
mod ownership;
mod revise;
mod wants;
