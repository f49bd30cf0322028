//! Prints a [`Model`] as text. The result is stored and hashed, so any change here changes guids.

use std::borrow::Cow;

use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use super::{
    defaults::Defaults,
    json_writer::JsonWriter,
    logical,
    model::{Attributes, Field, Kind, Model, Named, Order, Primitive, TypeId},
    name::Name,
};
use crate::{Budget, InvalidSchema, jackson};

/// Inlining can nest types far deeper than any one text does.
const MAX_DEPTH: usize = 512;

pub fn stored(model: &Model, normalize: bool) -> Result<String, InvalidSchema> {
    Printer::new(model, Inline::Own, normalize).document()
}

pub fn resolved(model: &Model) -> Result<String, InvalidSchema> {
    Printer::new(model, Inline::All, false).document()
}

/// One type's normalized definition, with the named types inside it by name.
pub fn shallow_definition(model: &Model, id: TypeId) -> String {
    let mut printer = Printer::new(model, Inline::Nothing, true);
    printer.definition(id, "");
    printer.out.text
}

/// A hash of the definition of each type that the root leads to, wherever that type is defined.
pub fn digest(model: &Model) -> [u8; 32] {
    let mut printer = Printer::new(model, Inline::Nothing, true);
    printer.mention(model.root, "");
    let mut done = 0;
    while let Some(&id) = printer.mentioned.get_index(done) {
        printer.definition(id, "");
        done += 1;
    }
    Sha256::digest(printer.out.text).into()
}

/// Which named types are defined at their first mention.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Inline {
    All,
    Own,
    Nothing,
}

struct Printer<'a> {
    model: &'a Model,
    inline: Inline,
    normalize: bool,
    mentioned: IndexSet<TypeId>,
    depth: usize,
    too_deep: bool,
    budget: Budget,
    out: JsonWriter,
}

impl<'a> Printer<'a> {
    fn new(model: &'a Model, inline: Inline, normalize: bool) -> Self {
        let (mentioned, out) = Default::default();
        let budget = Defaults::budget(model);
        Self { model, inline, normalize, mentioned, depth: 0, too_deep: false, budget, out }
    }

    fn document(mut self) -> Result<String, InvalidSchema> {
        self.mention(self.model.root, "");
        if self.too_deep {
            return Err(InvalidSchema(format!("inlined, its types nest over {MAX_DEPTH} levels")));
        }
        Ok(self.out.text)
    }

    fn mention(&mut self, id: TypeId, namespace: &str) {
        if let Some(named) = &self.model[id].named
            && !(self.mentioned.insert(id) && self.inlines(named))
        {
            self.reference(&named.name, namespace);
        } else if self.depth == MAX_DEPTH {
            self.too_deep = true;
        } else {
            self.depth += 1;
            self.definition(id, namespace);
            self.depth -= 1;
        }
    }

    fn inlines(&self, named: &Named) -> bool {
        self.inline == Inline::All || self.inline == Inline::Own && !named.imported
    }

    /// Writes the shortest spelling of a name that reads back as the same type.
    fn reference(&mut self, name: &Name, namespace: &str) {
        let is_in_scope = |id: &TypeId| {
            let named = self.model[*id].named.as_ref();
            self.mentioned.contains(id) || named.is_some_and(|named| !self.inlines(named))
        };
        let is_shadowed =
            || self.model.names.get(&Name::new(name.simple(), namespace)).is_some_and(is_in_scope);
        let is_absolute = self.inline == Inline::Nothing
            || name.simple().parse::<Primitive>().is_ok()
            || name.namespace().is_empty() && !is_shadowed();
        let spelling = if is_absolute { name.full().into() } else { relative(name, namespace) };
        self.out.string(&spelling);
    }

    fn definition(&mut self, id: TypeId, enclosing: &str) {
        let defined = &self.model[id];
        match &defined.kind {
            Kind::Primitive(primitive) if defined.attributes.is_empty() => {
                self.out.string(primitive.into());
            }
            Kind::Union(branches) => {
                self.out.open('[');
                branches.values().for_each(|branch| self.mention(*branch, enclosing));
                self.out.close(']');
            }
            kind => {
                let named = defined.named.as_ref();
                let namespace = named.map_or(enclosing, |named| named.name.namespace());
                self.out.open('{');
                self.out.key("type").string(kind.keyword());
                if let Some(named) = named {
                    self.heading(named, enclosing);
                }
                self.body(kind, namespace);
                let leading: &[&str] = match self.normalize {
                    _ if logical::has_confluent_logical_type(self.model, defined) => {
                        &["logicalType"]
                    }
                    true => logical::leading_keys(defined),
                    false => &[],
                };
                self.attributes(&defined.attributes, leading);
                let mut aliases = Vec::from_iter(named.iter().flat_map(|named| &named.aliases));
                if self.normalize {
                    aliases.sort();
                }
                self.aliases(aliases.iter().map(|alias| relative(alias, namespace)).collect());
                self.out.close('}');
            }
        }
    }

    fn heading(&mut self, Named { name, doc, .. }: &Named, enclosing: &str) {
        self.out.key("name").string(name.simple());
        if name.namespace() != enclosing {
            self.out.key("namespace").string(name.namespace());
        }
        if let Some(doc) = doc.as_ref().filter(|doc| !(self.normalize && doc.is_empty())) {
            self.out.key("doc").string(doc);
        }
    }

    fn body(&mut self, kind: &Kind, namespace: &str) {
        match kind {
            Kind::Primitive(_) | Kind::Union(_) => {}
            Kind::Array(inner) | Kind::Map(inner) => {
                self.out.key(if matches!(kind, Kind::Map(_)) { "values" } else { "items" });
                self.mention(*inner, namespace);
            }
            Kind::Record(record) => {
                self.out.key("fields").open('[');
                record.fields.iter().for_each(|(name, field)| self.field(name, field, namespace));
                self.out.close(']');
            }
            Kind::Enum(enumeration) => {
                self.out.key("symbols").strings(&enumeration.symbols);
                if let Some(default) = &enumeration.default {
                    self.out.key("default").string(default);
                }
            }
            Kind::Fixed(size) => self.out.key("size").value(&(*size).into(), false),
        }
    }

    fn field(&mut self, name: &str, field: &Field, namespace: &str) {
        self.out.open('{');
        self.out.key("name").string(name);
        self.out.key("type");
        self.mention(field.type_id, namespace);
        if let Some(doc) = &field.doc {
            self.out.key("doc").string(doc);
        }
        if let Some(default) = &field.default {
            let mut default = Cow::Borrowed(default);
            if self.normalize {
                let defaults = Defaults { model: self.model, budget: &self.budget };
                defaults.normalize(default.to_mut(), field.type_id);
            }
            self.out.key("default").value(&default, self.normalize);
        }
        if field.order != Order::Ascending {
            self.out.key("order").string(field.order.into());
        }
        let mut aliases = Vec::from_iter(field.aliases.iter().map(Cow::from));
        if self.normalize {
            aliases.sort();
        }
        self.aliases(aliases);
        self.attributes(&field.attributes, &[]);
        self.out.close('}');
    }

    fn aliases(&mut self, aliases: Vec<Cow<'_, str>>) {
        if !aliases.is_empty() {
            self.out.key("aliases").strings(aliases);
        }
    }

    fn attributes(&mut self, attributes: &Attributes, leading: &[&str]) {
        let mut attributes = Vec::from_iter(attributes);
        if self.normalize {
            attributes.sort_by(|(left, _), (right, _)| jackson::key_order(left, right));
        }
        attributes.sort_by_key(|(key, _)| {
            leading.iter().position(|first| first == key).unwrap_or(usize::MAX)
        });
        for (key, value) in attributes {
            self.out.key(key).value(value, self.normalize);
        }
    }
}

/// A name as seen from a namespace. A leading dot stands for the null namespace.
fn relative<'n>(name: &'n Name, namespace: &str) -> Cow<'n, str> {
    match name.namespace() {
        own if own == namespace => name.simple().into(),
        "" => format!(".{name}").into(),
        _ => name.full().into(),
    }
}
