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
