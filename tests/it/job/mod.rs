//! The rest of a coordinator's job, around the seven paths.

mod asking;
mod at_risk;
mod closing;
mod groups;
mod invariants;
mod lists;
mod overview;
mod owing;
mod revising;
mod rooming;
pub mod support;
mod telling;
mod week;
