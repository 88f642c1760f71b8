//! The rest of a coordinator's job, around the seven paths.

mod agreed;
mod asking;
mod at_risk;
mod closing;
mod group_rooms;
mod groups;
mod invariants;
mod large_groups;
mod lists;
mod offers;
mod overview;
mod owing;
mod revising;
mod rooming;
mod stale;
pub mod support;
mod telling;
mod week;
