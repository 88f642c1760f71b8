//! The room desk's seven paths, and its one lock.

mod submit;
