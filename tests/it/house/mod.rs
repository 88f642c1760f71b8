//! The room desk's seven paths, and its one lock.

mod check_order;
mod clear;
mod confirm;
mod lock;
mod model;
mod orders;
mod ownership;
mod placement;
mod prices;
mod races;
mod repeat_window;
mod sharing;
mod stock;
mod submit;

/// They write nothing but their audit row.
const AUDITED_READS: &[&str] = &["house.export_hotel_rooming", "house.export_rooming", "house.read_hotel_rooming"];
