//! The orders of one departure, handled whole.

mod large;
mod lifecycle;
mod rooms;
