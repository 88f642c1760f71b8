//! The seven paths that write a requirement's rows.

mod agreed;
mod allotment;
mod check_order;
mod clear;
mod confirm;
mod placement;
mod prices;
mod repeat_window;
mod stock;
mod submit;
mod top_ups;
mod write_back;
