//! The inside of the `holdfast` binary. It is no library to build on: use the REST routes or the SQL functions.
//!
//! The database is right on its own. This crate carries requests to it and effects out of it.

mod cli;
mod config;
mod core;
mod db;
mod house;
mod http;
mod sheets;
mod stock;

#[doc(hidden)]
pub use {cli::run, db::private::PrivatePostgres};

fn routes() -> http::Api {
    let mut api = http::Api::default();
    crate::core::routes(&mut api);
    stock::routes(&mut api);
    house::routes(&mut api);
    api
}
