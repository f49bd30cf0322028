//! A schema as a table of fields. It is for people to read, and proves nothing.
//!
//! Each format implements [`TypeGraph`], which describes one type at a time as a [`Shape`], and
//! [`build_table`] lays those out as rows.

mod builder;
mod changes;
mod shape;
mod table;
#[cfg(test)]
mod tests;

pub(super) use builder::build_table;
pub(super) use shape::{Member, Shape, TypeGraph, shown};
pub use table::{Field, FieldTable, Presence};
