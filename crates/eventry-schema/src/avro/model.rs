//! A schema as a graph of types. It is flat, so that cycles and long chains cost nothing to hold.

use std::{collections::HashMap, fmt, ops::Index};

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};
use strum::{EnumString, IntoStaticStr};

use super::name::Name;
use crate::wording::{brief, listed};

#[derive(Clone, Default)]
pub struct Model {
    pub types: Vec<Type>,
    pub names: HashMap<Name, TypeId>,
    pub root: TypeId,
    /// The size of all the texts that it was read from.
    pub text_bytes: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeId(pub usize);

/// The keys that Avro gives no meaning of its own, `logicalType` among them, in input order.
pub type Attributes = Map<String, Value>;

#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    /// Only records, enums and fixed types have a name.
    pub named: Option<Named>,
    pub attributes: Attributes,
}

#[derive(Clone)]
pub struct Named {
    pub name: Name,
    pub doc: Option<String>,
    pub aliases: IndexSet<Name>,
    /// Whether a reference supplies the definition.
    pub imported: bool,
}

#[derive(Clone)]
pub enum Kind {
    Primitive(Primitive),
    Array(TypeId),
    Map(TypeId),
    Union(Branches),
    Record(Record),
    Enum(Enum),
    Fixed(usize),
}

/// The types of a union, each under its [`Type::label`].
pub type Branches = IndexMap<String, TypeId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Primitive {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
}

#[derive(Clone)]
pub struct Record {
    pub is_error: bool,
    pub fields: IndexMap<String, Field>,
    /// The names of the fields that have no default.
    pub required: Vec<String>,
}

#[derive(Clone)]
pub struct Field {
    pub type_id: TypeId,
    pub doc: Option<String>,
    /// A default of null is `Some(Value::Null)`.
    pub default: Option<Value>,
    pub order: Order,
    pub aliases: IndexSet<String>,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Order {
    Ascending,
    Descending,
    Ignore,
}

#[derive(Clone)]
pub struct Enum {
    pub symbols: IndexSet<String>,
    pub default: Option<String>,
}

impl Model {
    pub fn add(&mut self, new: Type) -> TypeId {
        self.types.push(new);
        TypeId(self.types.len() - 1)
    }

    /// Roughly the bytes of memory that the model holds.
    pub fn weight(&self) -> usize {
        self.types.capacity() * size_of::<Type>() + self.text_bytes * 8
    }
}

impl Index<TypeId> for Model {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0]
    }
}

impl Type {
    pub fn plain(kind: Kind) -> Self {
        Self { kind, named: None, attributes: Attributes::new() }
    }

    /// The name of the type in a union: its full name, or else its keyword.
    pub fn label(&self) -> &str {
        self.named.as_ref().map_or(self.kind.keyword(), |named| named.name.full())
    }
}

/// The type as a message names it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.kind, &self.named) {
            (kind, Some(named)) => write!(f, "{} `{}`", kind.keyword(), brief(&named.name)),
            (Kind::Union(branches), _) => {
                write!(f, "[{}]", listed(branches.keys()))
            }
            (kind, None) => f.write_str(kind.keyword()),
        }
    }
}

impl Kind {
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Primitive(primitive) => primitive.into(),
            Self::Array(_) => "array",
            Self::Map(_) => "map",
            Self::Union(_) => "union",
            Self::Record(record) if record.is_error => "error",
            Self::Record(_) => "record",
            Self::Enum(_) => "enum",
            Self::Fixed(_) => "fixed",
        }
    }
}

impl Primitive {
    /// The types that can read what this one writes, itself first.
    pub fn readers(self) -> &'static [Self] {
        match self {
            Self::Null => &[Self::Null],
            Self::Boolean => &[Self::Boolean],
            Self::Int => &[Self::Int, Self::Long, Self::Float, Self::Double],
            Self::Long => &[Self::Long, Self::Float, Self::Double],
            Self::Float => &[Self::Float, Self::Double],
            Self::Double => &[Self::Double],
            Self::Bytes => &[Self::Bytes, Self::String],
            Self::String => &[Self::String, Self::Bytes],
        }
    }
}
