//! How a bundle's definitions and schemas appear in a plan.

use std::{collections::HashMap, sync::Arc};

use eventry_schema::definition_differences;
use serde::Serialize;

use crate::{
    decide::{
        Bundle, BundledDefinition, BundledSchema, Cause, Item, ItemKind, Obstacle, PlannedChange,
        Saved, Status,
    },
    registry::{Registry, Requested},
};

pub(super) fn definition_item(kind: ItemKind, bundled: &BundledDefinition) -> Item {
    Item { kind, name: bundled.name.clone(), file: bundled.file.clone() }
}

pub(super) fn schema_item(bundled: &BundledSchema, registry: &Registry) -> Item {
    let name = registry.resolve(&Requested::named(&bundled.subject)).to_string();
    Item { kind: ItemKind::Schema, name, file: bundled.file.clone() }
}

/// Finds items that share a name, which would undo each other on every apply.
pub(super) fn duplicates(bundle: &Bundle, registry: &Registry) -> Vec<Obstacle> {
    let envelopes =
        bundle.envelopes.iter().map(|envelope| definition_item(ItemKind::Envelope, envelope));
    let types = bundle
        .event_types
        .iter()
        .map(|event_type| definition_item(ItemKind::EventType, event_type));
    let mut seen = HashMap::new();
    let items = envelopes
        .chain(types)
        .chain(bundle.schemas.iter().map(|schema| schema_item(schema, registry)));
    let repeated = items.filter_map(|item| {
        let first = seen.insert((item.kind, item.name.clone()), item.to_string())?;
        let message = format!("the {} {} is also given by {first}", item.kind, item.name);
        Some(Obstacle::new(&item, Cause::Invalid, message))
    });
    repeated.collect()
}

pub(super) fn definition_change<T, D: Serialize + PartialEq>(
    item: &Item,
    old: Option<Arc<T>>,
    saved: Saved<T>,
    definition: fn(&T) -> &D,
) -> PlannedChange {
    let new = definition(&saved.item);
    let (status, fields) = match old.as_deref().map(definition) {
        None => (Status::New, Vec::new()),
        Some(old) if old == new => return PlannedChange::new(item, Status::Unchanged),
        Some(old) => (Status::Changed, definition_differences(old, new)),
    };
    let warnings = saved.warnings.into_iter().map(|warning| warning.message).collect();
    PlannedChange { fields, warnings, ..PlannedChange::new(item, status) }
}
