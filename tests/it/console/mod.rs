mod fleet;
mod sale;
