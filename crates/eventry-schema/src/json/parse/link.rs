//! Visits each subschema that is in use, from the root and across references, without recursing.

use std::{
    collections::{HashMap, HashSet},
    ptr,
    sync::Arc,
};

use indexmap::IndexSet;
use serde_json::Value;

use super::{
    ignored::Ignored,
    nesting,
    numbers::RoundedNumbers,
    resources::{Located, ResourceId, Resources},
    syntax,
};
use crate::{
    InvalidSchema,
    json::{
        graph::{Graph, Id, Subschema},
        pattern::Pattern,
        wording::brief,
    },
};

const USUAL_SUBSCHEMAS: usize = 64;
const MAX_SUBSCHEMAS: usize = 200_000;
const MAX_PATTERN_WEIGHT: usize = 64 << 20;
/// Dynamic references make a copy of a subschema for each scope that it is used in.
const MAX_SCOPES: usize = 32;

pub type Compile<'a> = &'a dyn Fn(&str) -> Result<Arc<Pattern>, InvalidSchema>;

pub struct LinkedGraph<'a> {
    pub graph: Graph,
    pub unknown_formats: IndexSet<String>,
    pub ignored: IndexSet<Ignored<'a>>,
    pub pattern_weight: usize,
}

/// One use of a schema. A schema that is used in two dynamic scopes becomes two subschemas.
#[derive(Clone, Copy)]
pub struct SchemaUse<'a> {
    pub at: Located<'a>,
    /// An index into [`Linker::scopes`].
    scope: usize,
}

pub struct Linker<'a> {
    pub resources: Resources<'a>,
    pub rounded: &'a RoundedNumbers,
    pub unknown_formats: IndexSet<String>,
    pub ignored: IndexSet<Ignored<'a>>,
    subschemas: Vec<Subschema>,
    ids: HashMap<(*const Value, usize), Id>,
    unread: Vec<(Id, SchemaUse<'a>)>,
    referred: Vec<Id>,
    checked: HashSet<*const Value>,
    /// Each scope lists, outermost first, the resources on the way that brought a new dynamic
    /// anchor.
    scopes: IndexSet<Vec<ResourceId>>,
    patterns: HashMap<&'a str, Arc<Pattern>>,
    pattern_weight: usize,
    compile: Compile<'a>,
}

impl<'a> Linker<'a> {
    pub fn new(
        resources: Resources<'a>,
        rounded: &'a RoundedNumbers,
        compile: Compile<'a>,
    ) -> Self {
        let root = resources.root();
        let mut linker = Self {
            resources,
            rounded,
            unknown_formats: IndexSet::new(),
            ignored: IndexSet::new(),
            subschemas: Vec::with_capacity(USUAL_SUBSCHEMAS),
            ids: HashMap::with_capacity(USUAL_SUBSCHEMAS),
            unread: Vec::new(),
            referred: Vec::new(),
            checked: HashSet::new(),
            scopes: IndexSet::from([Vec::new()]),
            patterns: HashMap::new(),
            pattern_weight: 0,
            compile,
        };
        linker.enter(root, 0);
        linker
    }

    /// A subschema that has an id and is still to be [defined](Self::define). Its syntax is checked.
    pub fn next_unread(&mut self) -> Result<Option<(Id, SchemaUse<'a>)>, InvalidSchema> {
        self.check_limits()?;
        let Some((id, used)) = self.unread.pop() else { return Ok(None) };
        let resource = self.resources.get(used.at.resource);
        if ptr::eq(resource.root, used.at.schema) {
            self.check_schema(used.at, &format!("{}#", resource.name))?;
        }
        Ok(Some((id, used)))
    }

    pub fn define(&mut self, id: Id, subschema: Subschema) {
        self.subschemas[id.0] = subschema;
    }

    pub fn finish(self) -> Result<LinkedGraph<'a>, InvalidSchema> {
        let Self { unknown_formats, ignored, pattern_weight, .. } = self;
        let mut graph = Graph::new(self.subschemas);
        nesting::check(&graph)?;
        self.referred.into_iter().for_each(|id| graph.share(id));
        Ok(LinkedGraph { graph, unknown_formats, ignored, pattern_weight })
    }

    /// The id of a schema that is written inside another.
    pub fn child(&mut self, parent: SchemaUse<'a>, schema: &'a Value) -> Id {
        self.enter(self.resources.locate(schema, parent.at.resource), parent.scope)
    }

    /// Adds a subschema that the source only implies.
    pub fn add(&mut self, subschema: Subschema) -> Id {
        self.subschemas.push(subschema);
        Id(self.subschemas.len() - 1)
    }

    /// The id of what a reference names. If that has the dynamic anchor, the outermost schema in
    /// scope with the same anchor takes its place.
    pub fn refer(
        &mut self,
        from: SchemaUse<'a>,
        reference: &str,
        dynamic_anchor: Option<&str>,
    ) -> Result<Id, InvalidSchema> {
        let found = self.resources.resolve(reference, from.at.resource).ok_or_else(|| {
            InvalidSchema(format!(
                "the reference `{}` names nothing in the schema or its references, and schemas \
                 are never fetched",
                brief(reference),
            ))
        })?;
        let outermost = dynamic_anchor
            .filter(|name| self.dynamic_anchor(found.resource, name).is_some())
            .and_then(|name| self.in_scope(from.scope, name));
        let target = outermost.unwrap_or(found);
        // The syntax is checked here, because a fault in a definition counts only once something
        // refers to it, and a reference may point at anything.
        self.check_schema(target, reference)?;
        let id = self.enter(target, from.scope);
        self.referred.push(id);
        Ok(id)
    }

    pub fn pattern(&mut self, text: &'a str) -> Result<Arc<Pattern>, InvalidSchema> {
        if let Some(known) = self.patterns.get(text) {
            return Ok(known.clone());
        }
        let pattern = (self.compile)(text)?;
        self.pattern_weight = self.pattern_weight.saturating_add(pattern.weight());
        self.patterns.insert(text, pattern.clone());
        self.check_limits().map(|()| pattern)
    }

    fn enter(&mut self, at: Located<'a>, mut scope: usize) -> Id {
        let mut anchors = self.resources.get(at.resource).dynamic_anchors.keys();
        if anchors.any(|name| self.in_scope(scope, name).is_none()) {
            let wider = [&self.scopes[scope][..], &[at.resource]].concat();
            scope = self.scopes.insert_full(wider).0;
        }
        *self.ids.entry((at.schema, scope)).or_insert_with(|| {
            let id = Id(self.subschemas.len());
            self.subschemas.push(Subschema::default());
            self.unread.push((id, SchemaUse { at, scope }));
            id
        })
    }

    fn in_scope(&self, scope: usize, name: &str) -> Option<Located<'a>> {
        self.scopes[scope].iter().find_map(|resource| self.dynamic_anchor(*resource, name))
    }

    fn dynamic_anchor(&self, resource: ResourceId, name: &str) -> Option<Located<'a>> {
        let schema = self.resources.get(resource).dynamic_anchors.get(name)?;
        Some(Located { schema, resource })
    }

    fn check_schema(&mut self, at: Located<'a>, location: &str) -> Result<(), InvalidSchema> {
        if self.checked.insert(at.schema) {
            syntax::check(self.resources.get(at.resource).draft, at.schema, location)?;
        }
        Ok(())
    }

    fn check_limits(&self) -> Result<(), InvalidSchema> {
        let limit = if self.subschemas.len() > MAX_SUBSCHEMAS {
            format!("{MAX_SUBSCHEMAS} subschemas")
        } else if self.scopes.len() > MAX_SCOPES {
            format!("{MAX_SCOPES} dynamic scopes")
        } else if self.pattern_weight > MAX_PATTERN_WEIGHT {
            format!("{} MiB of compiled patterns", MAX_PATTERN_WEIGHT >> 20)
        } else {
            return Ok(());
        };
        Err(InvalidSchema(format!("the schema has more than the limit of {limit}")))
    }
}
