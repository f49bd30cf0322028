//! Finds what a reference names, among the schema, its imports and the official meta-schemas.
//! There is no other place to look: nothing is fetched or read.

use std::{collections::HashMap, ptr};

use jsonschema::{Draft, uri};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::draft::{self, id_keyword};
use crate::{InvalidSchema, pointer::unescaped};

/// The address of a schema that has no `$id`.
pub const DEFAULT_BASE: &str = "json-schema:///";
const MAX_DYNAMIC_ANCHORS: usize = 64;
const MAX_URI_BYTES: usize = 2048;

/// `$recursiveAnchor` is a dynamic anchor with this name, which no other can have.
pub const RECURSIVE_ANCHOR: &str = "";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResourceId(usize);

/// Which identifiers and anchors count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Identifiers {
    #[default]
    OfTheDraft,
    /// Identifiers count also in `$defs` and beside a `$ref`, where TypeBox writes them without
    /// naming a draft.
    OfAnyDraft,
}

/// A schema and the resource that its references are relative to.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub schema: &'a Value,
    pub resource: ResourceId,
}

/// A document, or a part of one that has an `$id`.
pub struct Resource<'a> {
    pub root: &'a Value,
    pub draft: Draft,
    /// What messages call it: an import's name, an `$id`, or nothing for the schema itself.
    pub name: &'a str,
    pub dynamic_anchors: HashMap<&'a str, &'a Value>,
    anchors: HashMap<&'a str, &'a Value>,
    base: String,
    /// The resource that it is written in, or itself.
    document: ResourceId,
}

#[derive(Default)]
pub struct Resources<'a> {
    identifiers: Identifiers,
    all: Vec<Resource<'a>>,
    by_uri: HashMap<String, ResourceId>,
    by_import_name: HashMap<&'a str, ResourceId>,
    by_root: HashMap<*const Value, ResourceId>,
}

impl<'a> Resources<'a> {
    pub fn index(
        root: &'a Value,
        imports: &'a [(&str, Value)],
        identifiers: Identifiers,
    ) -> Result<Self, InvalidSchema> {
        let mut resources = Self { identifiers, ..Self::default() };
        let own = resources.add_document(root, "", DEFAULT_BASE.to_owned());
        for (name, document) in imports {
            let uri = join(&resources.get(own).base, name);
            let import = resources.add_document(document, name, uri);
            resources.by_import_name.insert(name.trim_end_matches('#'), import);
        }
        let dynamic: usize =
            resources.all.iter().map(|resource| resource.dynamic_anchors.len()).sum();
        if dynamic > MAX_DYNAMIC_ANCHORS {
            let limit = format!("the limit of {MAX_DYNAMIC_ANCHORS} dynamic anchors");
            return Err(InvalidSchema(format!("the schema has more than {limit}")));
        }
        Ok(resources)
    }

    pub fn get(&self, id: ResourceId) -> &Resource<'a> {
        &self.all[id.0]
    }

    pub fn root(&self) -> Located<'a> {
        Located { schema: self.all[0].root, resource: ResourceId(0) }
    }

    /// A schema that is written inside a resource, and may begin one of its own.
    pub fn locate(&self, schema: &'a Value, within: ResourceId) -> Located<'a> {
        let own = self.by_root.get(&ptr::from_ref(schema));
        Located { schema, resource: own.copied().unwrap_or(within) }
    }

    pub fn resolve(&mut self, reference: &str, from: ResourceId) -> Option<Located<'a>> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let resource = if address.is_empty() { from } else { self.find(address, from)? };
        let fragment = percent_decode_str(fragment).decode_utf8().ok()?;
        // Confluent starts every pointer at the top of the document, whatever `$id` is in between.
        let document = address.is_empty().then_some(self.get(from).document);
        [resource].into_iter().chain(document).find_map(|resource| self.part(resource, &fragment))
    }

    fn part(&self, resource: ResourceId, fragment: &str) -> Option<Located<'a>> {
        let Resource { root, anchors, .. } = self.get(resource);
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return Some(Located { schema: anchors.get(fragment)?, resource });
        }
        let start = Located { schema: root, resource };
        self.follow(start, fragment).or_else(|| {
            let name = fragment.strip_prefix("/$defs/")?;
            self.follow(start, &format!("/definitions/{name}"))
        })
    }

    fn find(&mut self, address: &str, from: ResourceId) -> Option<ResourceId> {
        let uri = join(&self.get(from).base, address);
        let known = self.by_uri.get(&uri).or_else(|| self.by_import_name.get(address));
        known.copied().or_else(|| {
            let address = draft::meta_schema(&uri).map_or(&*uri, |(_, official)| official);
            let official = referencing::SPECIFICATIONS.resolver(uri::from_str(address).ok()?);
            let meta_schema = official.lookup("").ok()?.contents();
            Some(self.add_document(meta_schema, "the meta-schema", uri))
        })
    }

    fn follow(&self, start: Located<'a>, pointer: &str) -> Option<Located<'a>> {
        pointer.split('/').skip(1).try_fold(start, |at, token| {
            let next = match at.schema {
                Value::Array(items) => items.get(token.parse::<usize>().ok()?),
                other => other.get(&*unescaped(token)),
            };
            Some(self.locate(next?, at.resource))
        })
    }

    fn add_document(&mut self, root: &'a Value, name: &'a str, uri: String) -> ResourceId {
        let draft = draft::declared(root).unwrap_or(draft::DEFAULT);
        // Up to draft 7 a `$ref` hides the `$id` beside it, but a document's own is always meant.
        let id = root.get(id_keyword(draft)).and_then(Value::as_str);
        let base = id.map_or_else(|| uri.clone(), |id| join(&uri, id));
        let resource = self.add(root, draft, name, base, ResourceId(self.all.len()));
        self.by_uri.entry(uri).or_insert(resource);
        resource
    }

    fn add(
        &mut self,
        root: &'a Value,
        draft: Draft,
        name: &'a str,
        base: String,
        document: ResourceId,
    ) -> ResourceId {
        let id = ResourceId(self.all.len());
        self.by_uri.entry(base.clone()).or_insert(id);
        self.by_root.insert(root, id);
        let (anchors, mut dynamic_anchors) = (HashMap::new(), HashMap::new());
        if draft == Draft::Draft201909 && root["$recursiveAnchor"] == true {
            dynamic_anchors.insert(RECURSIVE_ANCHOR, root);
        }
        self.all.push(Resource { root, draft, name, dynamic_anchors, anchors, base, document });
        self.scan(root, id);
        id
    }

    /// Records the anchors and the embedded resources in a schema.
    fn scan(&mut self, schema: &'a Value, id: ResourceId) {
        let is_any = self.identifiers == Identifiers::OfAnyDraft;
        let resource = &mut self.all[id.0];
        let draft = resource.draft;
        let text = |keyword| schema.get(keyword).and_then(Value::as_str);
        let in_id = text(id_keyword(draft)).and_then(|id| Some(id.split_once('#')?.1));
        let in_id = in_id.filter(|_| is_any || draft <= Draft::Draft7);
        let anchor = text("$anchor").filter(|_| is_any || draft > Draft::Draft7);
        let dynamic = if draft == Draft::Draft202012 { text("$dynamicAnchor") } else { None };
        resource
            .anchors
            .extend([in_id, anchor, dynamic].into_iter().flatten().map(|name| (name, schema)));
        resource.dynamic_anchors.extend(dynamic.map(|name| (name, schema)));

        let defs = schema.get("$defs").filter(|_| is_any && draft <= Draft::Draft7);
        let defs = defs.and_then(Value::as_object).into_iter().flat_map(|defs| defs.values());
        for child in draft.subresources_of(schema).chain(defs) {
            let own = if is_any { child[id_keyword(draft)].as_str() } else { draft.id_of(child) };
            match own.filter(|own| !own.is_empty() && !own.starts_with('#')) {
                Some(own) => {
                    let Resource { base, document, .. } = self.get(id);
                    let (base, document) = (join(base, own), *document);
                    self.add(child, draft::declared(child).unwrap_or(draft), own, base, document);
                }
                None => self.scan(child, id),
            }
        }
    }
}

/// An address relative to a base, without its fragment. One that is no URI stands for itself.
pub fn join(base: &str, address: &str) -> String {
    let address = address.split_once('#').map_or(address, |(address, _)| address);
    let base = (base.len() <= MAX_URI_BYTES).then(|| uri::from_str(base).ok()).flatten();
    let joined = base.and_then(|base| uri::resolve_against(&base.borrow(), address).ok());
    joined.map_or_else(|| address.to_owned(), |uri| uri.as_str().to_owned())
}
