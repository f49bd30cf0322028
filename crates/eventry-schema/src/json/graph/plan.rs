//! What is worked out once about each subschema, so that checking a value against it is quick.

use std::sync::Arc;

use super::{Id, Types, ValueIndex, members::PropertyTable};
use crate::json::pattern::Pattern;

pub struct ValidationPlan {
    /// The subschema that bare references lead to from this one, and the types that it admits.
    pub target: Id,
    pub types: Types,
    /// Whether the target asks for nothing but a type.
    pub is_type_only: bool,
    pub looks_at_members: bool,
    /// Whether all that it asks of members is that one key is there, as a dependency's condition does.
    pub only_requires_one_key: bool,
    pub looks_at_elements: bool,
    pub applies_in_place: bool,
    pub members: PropertyTable,
    /// A key that matches this passes its `propertyNames`, which saves making a value of the key.
    pub name_pattern: Option<Arc<Pattern>>,
    /// The index of the union whose first branch is this subschema.
    pub union: Option<Box<TagIndex>>,
    /// The index of the subschema's `allOf`, if that has many conditionals that each apply to some
    /// tags.
    pub rules: Option<Box<TagIndex>>,
}

/// Finds the branches of a wide union or `allOf` that matter for a value, by its tag.
pub struct TagIndex {
    pub branches: Box<[Id]>,
    /// The member that tells the branches apart, or `None` if the value itself does.
    pub key: Option<String>,
    /// The positions of the branches that list their tags.
    pub tagged: ValueIndex,
    pub untagged: Vec<usize>,
}
