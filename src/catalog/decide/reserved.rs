//! Field names that a schema's metadata sets aside, so that they are not used again.

use std::collections::BTreeSet;

use crate::{
    registry::Content,
    schema::{Finding, FindingRule},
};

const PROPERTY: &str = "confluent:reserved";

pub(super) fn findings(
    new: &Content,
    fields: &[String],
    previous: Option<&Content>,
) -> Vec<Finding> {
    let reserved = names(new);
    let used = fields.iter().map(String::as_str).filter(|name| reserved.contains(name));
    let dropped = previous.into_iter().flat_map(names).filter(|name| !reserved.contains(name));
    let faults = used
        .map(|name| (name, "a field has"))
        .chain(dropped.map(|name| (name, "the new schema no longer lists")));
    let finding = |(name, fault)| {
        Finding::new(
            FindingRule::ReservedField,
            format!("/{name}"),
            format!("{fault} this name, which {PROPERTY} reserves"),
        )
    };
    faults.map(finding).collect()
}

fn names(content: &Content) -> BTreeSet<&str> {
    let listed = content.property(PROPERTY).into_iter().flat_map(|names| names.split(','));
    listed.map(str::trim).filter(|name| !name.is_empty()).collect()
}
