//! An order's guests: entering them, saving over a colleague, and what the hotel is told.

mod erasure;
mod hotel_list;
mod party;
mod pasted;
mod rooming;
mod saving;
mod seen_by;
