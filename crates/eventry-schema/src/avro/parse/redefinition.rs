//! A type may be defined twice if the two definitions agree. Generators that inline each use of a
//! type write such schemas.

use crate::avro::model::{Field, Kind, Model, TypeId};

/// Whether two definitions differ at most in docs and aliases, which Java does not compare.
pub fn agree(model: &Model, first: TypeId, second: TypeId) -> bool {
    let is_same = |ours: TypeId, theirs: TypeId| match (&model[ours].named, &model[theirs].named) {
        (None, None) => agree(model, ours, theirs),
        _ => ours == theirs,
    };
    let is_same_field = |ours: &Field, theirs: &Field| {
        (&ours.default, ours.order, &ours.attributes)
            == (&theirs.default, theirs.order, &theirs.attributes)
            && is_same(ours.type_id, theirs.type_id)
    };
    let kinds_agree = match (&model[first].kind, &model[second].kind) {
        (Kind::Primitive(ours), Kind::Primitive(theirs)) => ours == theirs,
        (Kind::Fixed(ours), Kind::Fixed(theirs)) => ours == theirs,
        (Kind::Enum(ours), Kind::Enum(theirs)) => ours.symbols.iter().eq(&theirs.symbols),
        (Kind::Array(ours), Kind::Array(theirs)) | (Kind::Map(ours), Kind::Map(theirs)) => {
            is_same(*ours, *theirs)
        }
        (Kind::Union(ours), Kind::Union(theirs)) => {
            ours.len() == theirs.len()
                && ours.values().zip(theirs.values()).all(|(ours, theirs)| is_same(*ours, *theirs))
        }
        (Kind::Record(ours), Kind::Record(theirs)) => {
            let mut pairs = ours.fields.values().zip(theirs.fields.values());
            ours.fields.keys().eq(theirs.fields.keys())
                && pairs.all(|(ours, theirs)| is_same_field(ours, theirs))
        }
        _ => false,
    };
    kinds_agree && model[first].attributes == model[second].attributes
}
