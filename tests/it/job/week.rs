//! A week at the desk.
