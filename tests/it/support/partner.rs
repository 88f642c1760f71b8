//! The simulated partner that the demo uses too.

pub use holdfast::simulator::{Manner, Service, Simulator as Partner};
