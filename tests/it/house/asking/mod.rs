//! Asking hotels, their answers, and what they must be told.

pub mod amendments;
mod inquiries;
mod offers;
mod tasks;
