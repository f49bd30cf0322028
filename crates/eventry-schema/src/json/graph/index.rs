use std::{
    collections::HashMap,
    hash::{BuildHasher, Hash, Hasher},
};

use foldhash::quality::FixedState;
use jsonschema::json::{Json, JsonNumber as _, Node};
use serde_json::Value;

/// Finds the positions at which a value may stand, where `1` and `1.0` are the same value.
#[derive(Default)]
pub struct ValueIndex(HashMap<u64, Vec<usize>, FixedState>);

impl ValueIndex {
    /// The positions of all values that equal this one, and seldom of others.
    pub fn near<'a, F: Json>(&self, value: &impl Node<'a, F>) -> &[usize] {
        self.0.get(&digest(value)).map_or(&[], Vec::as_slice)
    }

    pub fn distinct_values(&self) -> usize {
        self.0.len()
    }
}

impl<'v> FromIterator<(&'v Value, usize)> for ValueIndex {
    fn from_iter<I: IntoIterator<Item = (&'v Value, usize)>>(entries: I) -> Self {
        let mut index = Self::default();
        for (value, position) in entries {
            index.0.entry(digest(&value)).or_default().push(position);
        }
        index
    }
}

fn digest<'a, F: Json>(value: &impl Node<'a, F>) -> u64 {
    use jsonschema::json::{Array as _, Object as _};

    let mut hasher = FixedState::default().build_hasher();
    // Adding zero turns -0 into 0.
    let number =
        value.as_number().and_then(|number| number.as_f64()).map(|float| (float + 0.0).to_bits());
    (value.as_string(), number, value.as_boolean()).hash(&mut hasher);
    let elements = value.as_array().into_iter().flat_map(|array| array.elements());
    let members = value.as_object().into_iter().flat_map(|object| object.members());
    // A sum, because the order of members does not count.
    let inside = elements.chain(members.map(|(_, member)| member)).map(|child| digest(&child));
    inside.fold(0, u64::wrapping_add).hash(&mut hasher);
    hasher.finish()
}
