//! Field names that a schema's metadata sets aside, so that they are not used again.

use std::collections::BTreeSet;

use eventry_schema::{Finding, FindingRule};

use crate::registry::Content;

const PROPERTY: &str = "confluent:reserved";

pub(super) fn findings(
    new: &Content,
    fields: &[String],
    previous: Option<&Content>,
) -> Vec<Finding> {
    let reserved = names(new);
    let used = fields.iter().map(String::as_str).filter(|name| reserved.contains(name));
    let dropped = previous.into_iter().flat_map(names).filter(|name| !reserved.contains(name));
    // Confluent's sentences, word for word, since scripts match on them.
    let dropped = dropped.map(|name| {
        let sentence = format!(
            "The new schema has reserved field {name} removed from its metadata which is present \
             in the old schema's metadata."
        );
        (name, sentence)
    });
    let used = used.map(|name| {
        (name, format!("The new schema has field that conflicts with the reserved field {name}."))
    });
    let finding =
        |(name, sentence)| Finding::new(FindingRule::ReservedField, format!("/{name}"), sentence);
    dropped.chain(used).map(finding).collect()
}

fn names(content: &Content) -> BTreeSet<&str> {
    let listed = content.property(PROPERTY).into_iter().flat_map(|names| names.split(','));
    listed.map(str::trim).filter(|name| !name.is_empty()).collect()
}
