//! What we owe each hotel.

mod at_risk;
mod owing;
