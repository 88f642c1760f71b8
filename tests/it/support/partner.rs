//! The simulated partner, as tests drive it.
