//! The declared reading: a writer sends only the properties that its schema declares.
//!
//! A [`Place`] is a position in a payload, with the subschemas that speak of it. Its choices fall
//! one way or another, and each outcome is a [`Case`], which knows the keys that it declares and
//! whether it allows others. Strict validation, the checker and the event rules differ only in how
//! they settle the choices.

mod case;
mod outline;
mod place;
mod union;

pub use case::{Case, Step};
pub use outline::{Outline, compatible_sets};
pub use place::{Place, Way};
pub use union::Union;
