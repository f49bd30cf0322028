//! What makes two Avro texts one schema, and what Confluent loses of one.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    AvroSchema,
    model::{Kind, Model, Named, Primitive, TypeId},
    name::Name,
    print,
};
use crate::{Fingerprint, Identity, InvalidSchema};

impl AvroSchema {
    pub(crate) fn identity(&self) -> Result<Identity, InvalidSchema> {
        let meaning = meaning(&self.model);
        let layout = Fingerprint::of(print::stored(&self.model, false)?);
        Ok(Identity { layout, meaning, compiled: meaning, loose: meaning })
    }

    pub(crate) fn meaning_in_confluent(&self, normalize: bool) -> Fingerprint {
        let mut lossy = self.model.clone();
        if normalize {
            normalize_as_confluent(&mut lossy, self.model.root, "", &mut HashSet::new());
        }
        // Java prints an alias in the null namespace as if it were in its type's.
        let named = lossy.types.iter_mut().filter_map(|declared| declared.named.as_mut());
        for Named { name, aliases, .. } in named.filter(|named| !named.imported) {
            *aliases =
                aliases.iter().map(|alias| Name::new(alias.full(), name.namespace())).collect();
        }
        meaning(&lossy)
    }
}

/// A digest of the schema that leaves out where types are defined, the order of attributes, and how
/// a default is spelled.
fn meaning(model: &Model) -> Fingerprint {
    Fingerprint::of(print::digest(model))
}

/// Changes the model as Confluent's normaliser does. An error becomes a record, a name in the null
/// namespace moves into the enclosing one, and a default that Java cannot convert is dropped.
fn normalize_as_confluent(
    model: &mut Model,
    id: TypeId,
    enclosing: &str,
    seen: &mut HashSet<TypeId>,
) {
    let mut namespace = enclosing.to_owned();
    if let Some(named) = &mut model.types[id.0].named {
        if named.imported || !seen.insert(id) {
            return;
        }
        named.name = Name::new(named.name.full(), enclosing);
        namespace = named.name.namespace().to_owned();
    }
    let mut kind = model[id].kind.clone();
    let inner: Vec<_> = match &mut kind {
        Kind::Array(inner) | Kind::Map(inner) => vec![*inner],
        Kind::Union(branches) => branches.values().copied().collect(),
        Kind::Record(record) => {
            record.is_error = false;
            for field in record.fields.values_mut() {
                field.default.take_if(|default| !is_converted(model, default, field.type_id));
            }
            record.fields.values().map(|field| field.type_id).collect()
        }
        _ => Vec::new(),
    };
    model.types[id.0].kind = kind;
    for inner in inner {
        normalize_as_confluent(model, inner, &namespace, seen);
    }
}

/// Whether Java can convert a default. It tries only a union's first branch, and checks only
/// numbers and strings against it.
fn is_converted(model: &Model, default: &Value, id: TypeId) -> bool {
    use Primitive::{Bytes, Double, Float, Int, Long, String};

    let is_union = matches!(model[id].kind, Kind::Union(_));
    let kind = match &model[id].kind {
        Kind::Union(branches) => branches.first().map(|(_, first)| &model[*first].kind),
        kind => Some(kind),
    };
    match (default, kind) {
        (Value::Number(_), Some(Kind::Primitive(Float | Double))) => true,
        (Value::Number(number), Some(Kind::Primitive(Int | Long))) => number.is_i64(),
        (Value::String(_), Some(Kind::Primitive(Float | Double))) => !is_union,
        (Value::String(_), Some(Kind::Primitive(String | Bytes))) => true,
        (Value::String(_), Some(Kind::Enum(_) | Kind::Fixed(_))) => true,
        (Value::Number(_) | Value::String(_), _) => false,
        _ => true,
    }
}
