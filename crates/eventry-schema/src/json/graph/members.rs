//! What `properties` and `required` say about a key, in one lookup.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::{Id, Subschema};

#[derive(Clone, Copy, Default)]
pub struct PropertyEntry {
    pub schema: Option<Id>,
    pub is_required: bool,
}

pub struct PropertyTable {
    /// Most keys are short enough to be compared as numbers.
    short: HashMap<u128, PropertyEntry, RandomState>,
    long: HashMap<Box<str>, PropertyEntry, RandomState>,
}

impl PropertyTable {
    pub fn of(Subschema { properties, required, .. }: &Subschema) -> Self {
        let (mut short, mut long) = (HashMap::default(), HashMap::default());
        for key in properties.keys().chain(required) {
            let member = PropertyEntry {
                schema: properties.get(key).copied(),
                is_required: required.contains(key),
            };
            match packed(key) {
                Some(packed) => short.insert(packed, member),
                None => long.insert(key.as_str().into(), member),
            };
        }
        Self { short, long }
    }

    #[inline(always)]
    pub fn get(&self, key: &str) -> PropertyEntry {
        let member = match packed(key) {
            Some(packed) => self.short.get(&packed),
            None => self.long.get(key),
        };
        member.copied().unwrap_or_default()
    }
}

/// A number for a key of up to 15 bytes, which no other key has: its two ends, and its length.
#[inline]
fn packed(key: &str) -> Option<u128> {
    let bytes = key.as_bytes();
    let (head, tail) = match bytes.len() {
        0 => (0, 0),
        length @ 1..4 => {
            (u32::from_le_bytes([bytes[0], bytes[length / 2], bytes[length - 1], 0]).into(), 0)
        }
        4..8 => (
            u32::from_le_bytes(*bytes.first_chunk()?).into(),
            u32::from_le_bytes(*bytes.last_chunk()?).into(),
        ),
        8..16 => (
            u64::from_le_bytes(*bytes.first_chunk()?),
            u64::from_le_bytes(*bytes.last_chunk()?) >> 8,
        ),
        _ => return None,
    };
    Some((u128::from(head) << 64) | u128::from((tail << 8) | bytes.len() as u64))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::packed;

    #[test]
    fn keys_that_differ_in_one_byte_or_in_length_are_packed_apart() {
        let mut keys = HashSet::new();
        for length in 0..16 {
            keys.insert("\0".repeat(length));
            keys.extend(
                (0..length)
                    .map(|at| format!("{}a{}", "\0".repeat(at), "\0".repeat(length - at - 1))),
            );
        }
        let numbers = HashSet::<u128>::from_iter(keys.iter().filter_map(|key| packed(key)));
        assert_eq!(numbers.len(), keys.len());
    }
}
