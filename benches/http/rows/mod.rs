//! What is measured. A new feature adds a row here, and a route to the floor if it has one.

mod common;
mod formats;
mod goals;
mod scenarios;

use crate::row::Row;

pub fn all() -> impl Iterator<Item = Row> {
    goals::rows().into_iter().chain(formats::rows()).chain(scenarios::rows())
}
