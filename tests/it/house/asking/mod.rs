//! Asking hotels, their answers, and what they must be told.

mod inquiries;
mod offers;
mod tasks;
