//! Inline tags, such as `PII`, by which a client's rules pick the fields that they act on.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;
use serde::Deserialize;

use super::{
    Format, InvalidSchema, Source, avro,
    entity::{Entity, Tags, Visitor},
    json, protobuf,
};

/// Tags to add to, or remove from, one record or field.
#[derive(Clone, Debug, Hash, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SchemaTags {
    schema_entity: Entity,
    tags: Vec<String>,
}

/// A schema's text after its tags were edited.
#[derive(Clone)]
pub struct Retagged {
    pub text: String,
    /// The first record or field that is tagged in the previous version and missing from this one.
    pub lost: Option<Entity>,
}

/// Adds the tags in `add`, then those that `previous` has, and takes out those in `remove`. It
/// returns `None` if there is no tag to add or remove.
pub fn retag(
    source: &Source,
    add: &[SchemaTags],
    previous: Option<&Source>,
    remove: &[SchemaTags],
) -> Result<Option<Retagged>, InvalidSchema> {
    let (mut inherited, mut referenced) = (Vec::new(), Vec::new());
    if let Some(previous) = previous.filter(|previous| previous.text() != source.text()) {
        inherited = inline_tags(previous)?;
        // Generated Avro classes spell out the types that a stored version refers to.
        if previous.format() == Format::Avro {
            for import in previous.all_imports() {
                referenced.extend(inline_tags(&import.source)?);
            }
        }
    }
    if [add, &inherited, &referenced, remove].iter().all(|list| list.is_empty()) {
        return Ok(None);
    }

    let mut editor = TagEditor::of(source)?;
    for SchemaTags { schema_entity, tags } in add {
        editor.require(schema_entity)?.extend(tags.iter().cloned());
    }
    let lost = inherited.iter().find(|old| editor.position(&old.schema_entity).is_none());
    let lost = lost.map(|old| old.schema_entity.clone());
    for SchemaTags { schema_entity, tags } in inherited.into_iter().chain(referenced) {
        if let Some(own) = editor.edit(&schema_entity) {
            own.extend(tags);
        }
    }
    // Removals are grouped first, so that a long list of them passes over the tags of an entity
    // only once.
    let mut unwanted = IndexMap::<_, Tags>::new();
    for SchemaTags { schema_entity, tags } in remove {
        unwanted.entry(schema_entity).or_default().extend(tags.iter().cloned());
    }
    for (entity, tags) in unwanted {
        editor.require(entity)?.retain(|tag| !tags.contains(tag));
    }
    Ok(Some(Retagged { text: editor.write(source)?, lost }))
}

fn inline_tags(source: &Source) -> Result<Vec<SchemaTags>, InvalidSchema> {
    let mut all = Vec::new();
    // Inline tags have the word `tags` in every format, so most schemas need no parsing.
    if source.text().contains("tags") {
        visit(source, &mut |names, tags| {
            if !tags.is_empty() {
                let (schema_entity, tags) = (names[0].clone(), Vec::from_iter(tags));
                all.push(SchemaTags { schema_entity, tags });
            }
            None
        })?;
    }
    Ok(all)
}

/// Visits the records and fields, always in the same order, and gives the resulting text.
fn visit(source: &Source, visitor: &mut Visitor<'_>) -> Result<String, InvalidSchema> {
    match source.format() {
        Format::Avro => avro::visit_tags(source.text(), visitor),
        Format::Json => json::visit_tags(source.text(), visitor),
        Format::Protobuf => protobuf::visit_tags(source, visitor),
        Format::Unknown(name) => Err(Format::unknown(name)),
    }
}

/// The tags of a schema's entities, each of which is known by its position in a visit.
#[derive(Default)]
struct TagEditor {
    positions: HashMap<Entity, usize>,
    original: Vec<Tags>,
    edited: BTreeMap<usize, Tags>,
}

impl TagEditor {
    fn of(source: &Source) -> Result<Self, InvalidSchema> {
        let mut editor = Self::default();
        visit(source, &mut |names, tags| {
            let position = editor.original.len();
            editor.original.push(tags);
            // An entity's own path counts for more than another entity's alternative one.
            editor.positions.insert(names[0].clone(), position);
            for alternative in &names[1..] {
                editor.positions.entry(alternative.clone()).or_insert(position);
            }
            None
        })?;
        Ok(editor)
    }

    fn position(&self, entity: &Entity) -> Option<usize> {
        let found = self.positions.get(entity);
        found.or_else(|| self.positions.get(&entity.without_leading_dot())).copied()
    }

    fn edit(&mut self, entity: &Entity) -> Option<&mut Tags> {
        let position = self.position(entity)?;
        Some(self.edited.entry(position).or_insert_with(|| self.original[position].clone()))
    }

    fn require(&mut self, entity: &Entity) -> Result<&mut Tags, InvalidSchema> {
        self.edit(entity).ok_or_else(|| InvalidSchema(entity.not_found()))
    }

    fn write(mut self, source: &Source) -> Result<String, InvalidSchema> {
        let mut positions = 0..;
        visit(source, &mut |_, _| self.edited.remove(&positions.next()?))
    }
}
