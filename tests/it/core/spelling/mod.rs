//! One spelling: what is found, what is refused as a twin, and what becomes of twins that are stored already.

mod released;
mod search;
mod twins;
