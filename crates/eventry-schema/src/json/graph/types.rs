use std::{
    fmt,
    ops::{BitAnd, BitOr},
};

use jsonschema::{
    JsonType,
    json::{Json, Node},
};

use crate::json::number::is_integer;

/// A set of JSON types, in which `integer` is a part of `number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Types(u8);

impl Types {
    pub const NONE: Self = Self(0);
    pub const OBJECT: Self = Self(1);
    pub const ARRAY: Self = Self(1 << 1);
    pub const STRING: Self = Self(1 << 2);
    pub const INTEGER: Self = Self(1 << 3);
    const FRACTION: Self = Self(1 << 4);
    pub const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    pub const BOOLEAN: Self = Self(1 << 5);
    pub const NULL: Self = Self(1 << 6);
    pub const CONTAINERS: Self = Self(Self::OBJECT.0 | Self::ARRAY.0);
    pub const ANY: Self = Self((1 << 7) - 1);

    const NAMES: [(&str, Self); 7] = [
        ("object", Self::OBJECT),
        ("array", Self::ARRAY),
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("null", Self::NULL),
    ];

    pub fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|(known, _)| *known == name).map_or(Self::NONE, |(_, types)| *types)
    }

    /// The narrowest named type of a value.
    pub fn of<'a, F: Json>(value: &impl Node<'a, F>) -> Self {
        match value.json_type() {
            JsonType::Object => Self::OBJECT,
            JsonType::Array => Self::ARRAY,
            JsonType::String => Self::STRING,
            JsonType::Boolean => Self::BOOLEAN,
            JsonType::Null => Self::NULL,
            _ if is_integer(value) => Self::INTEGER,
            _ => Self::NUMBER,
        }
    }

    pub fn includes(self, other: Self) -> bool {
        self & other == other
    }

    pub fn overlaps(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn names(self) -> Vec<&'static str> {
        let implied = |types| types == Self::INTEGER && self.includes(Self::NUMBER);
        let held =
            Self::NAMES.iter().filter(|(_, types)| self.includes(*types) && !implied(*types));
        held.map(|(name, _)| *name).collect()
    }
}

impl Default for Types {
    fn default() -> Self {
        Self::ANY
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Collects sets of types into their union.
impl FromIterator<Self> for Types {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ANY => f.write_str("any type"),
            Self::NONE => f.write_str("no value"),
            _ => f.write_str(&self.names().join(" or ")),
        }
    }
}
