//! Which fields a schema declares. Under the lenient policy, a writer sends no others.
//!
//! A [`Position`] holds the subschemas that describe one value of a payload. Each way to decide
//! their choices gives a [`Case`], which knows the keys that it declares and whether it allows
//! others. Strict validation, the search and the event rules differ only in how they decide the
//! choices. The glossary in [`super::compare`] defines these words.

mod case;
mod discriminant;
mod expand;
mod position;
mod union;

pub use case::{Case, Step};
pub use discriminant::{Discriminant, compatible_sets};
pub use expand::Selection;
pub use position::Position;
pub use union::UnionIndex;
