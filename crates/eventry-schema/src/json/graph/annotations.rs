/// What a subschema tells people. No verdict depends on it.
#[derive(Default)]
pub struct Annotations {
    pub title: Option<String>,
    pub description: Option<String>,
    /// The last part of its `$ref`, which is most often the name of a definition.
    pub referred_name: Option<String>,
    /// Whether the last of the subschema's examples is its `default`.
    pub has_default: bool,
    /// A `format` that asserts nothing.
    pub unknown_format: Option<String>,
    /// The positions of its sorted `properties`, in the order that they were written.
    pub property_order: Vec<usize>,
}
