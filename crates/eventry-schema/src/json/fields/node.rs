use std::rc::Rc;

use indexmap::IndexMap;

use crate::json::graph::Id;

pub type Properties<'g> = IndexMap<&'g str, Property>;

pub struct Property {
    pub ids: Vec<Id>,
    pub is_required: bool,
}

/// The subschemas that one row of the table describes.
pub struct FieldNode<'g> {
    pub ids: Vec<Id>,
    /// The fields that are declared beside the union, if this is one of its branches. They hold in
    /// the branch too.
    pub beside: Option<Rc<Properties<'g>>>,
}

impl FieldNode<'_> {
    pub fn of(ids: Vec<Id>) -> Self {
        Self { ids, beside: None }
    }
}
