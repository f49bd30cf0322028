//! Schemas in themselves: JSON Schema, Avro and Protobuf behind one interface. Nothing here knows
//! of subjects or versions, or does any I/O.
//!
//! Everything starts from a [`Source`], which is a schema's text with the schemas that it refers
//! to. With a source you can:
//!
//! - **Render** it. [`render`] gives the text that a registry stores and hashes.
//! - **Parse** it. [`Schema::parse`] gives a [`Schema`], and a [`Loader`] lets the caller cache
//!   those.
//! - **Validate** a [`Payload`]. [`Schema::violations`] lists what is wrong with it.
//! - **Compare** it with earlier versions under a [`Rule`]. [`compare`] gives a [`Finding`] for each
//!   breaking change.
//! - **Recognize** it in another spelling, by its [`Identity`].
//! - **Show** it to people, as a [`FieldTable`] or as the [`differences`] from another schema.
//!
//! The modules [`json`], [`avro`] and [`protobuf`] do this work for one format each. The files
//! beside them hold the types that the formats share, and the functions that pick a format. Work
//! that an input could make slow is bounded by a [`Budget`] of steps.

pub mod avro;
pub mod bom;
mod budget;
mod comparison;
mod compatibility;
mod counterexample;
mod difference;
mod entity;
mod error;
mod fields;
mod finding;
mod format;
mod identity;
mod imported;
mod jackson;
pub mod json;
mod loader;
mod payload;
pub mod pointer;
pub mod protobuf;
mod rendering;
mod rule;
mod schema;
mod source;
mod stack;
mod style;
mod tags;
mod warning;
pub mod wording;

pub use budget::Budget;
pub use comparison::{Comparison, CompatibilityVerdict};
pub use compatibility::{compare, compare_submitted};
pub use counterexample::Counterexample;
pub use difference::{Difference, Edit, definition_differences, differences};
pub use error::InvalidSchema;
pub use fields::{Field, FieldTable, Presence};
pub use finding::{Finding, FindingRule};
pub use format::Format;
pub use identity::{MatchKey, Origin, SentSchema};
pub use imported::{render_imported, without_layout};
pub use loader::{Loader, Uncached};
pub use payload::{Encoding, Payload, Violation};
pub use rendering::render;
pub use rule::{Direction, Level, Policy, Rule};
pub use schema::Schema;
pub use source::{Fingerprint, Identity, Import, Source};
pub use stack::{STACK_BYTES, with_large_stack};
pub use style::Style;
pub use tags::{Retagged, SchemaTags, retag};
pub use warning::Warning;
