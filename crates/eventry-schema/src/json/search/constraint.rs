use std::{
    hash::{Hash, Hasher},
    ops::Deref,
    ptr,
    rc::Rc,
};

use serde_json::Value;

use crate::json::graph::{Assertion, Choice, Graph, Id, Keyword, Subschema, Types};

/// A subschema of the writer's graph or of the reader's.
#[derive(Clone, Copy)]
pub struct SchemaRef<'g> {
    pub graph: &'g Graph,
    pub id: Id,
}

impl<'g> SchemaRef<'g> {
    pub fn root(graph: &'g Graph) -> Self {
        Self::of(graph, Graph::ROOT)
    }

    /// Follows bare references, so that all uses of a definition are equal.
    pub fn of(graph: &'g Graph, id: Id) -> Self {
        Self { graph, id: graph.target(id) }
    }

    /// Another subschema of the same graph.
    pub fn resolve(self, id: Id) -> Self {
        Self::of(self.graph, id)
    }

    pub fn get(self) -> &'g Subschema {
        &self.graph[self.id]
    }

    pub(super) fn choices(self) -> impl Iterator<Item = ChoiceRef<'g>> {
        (0..self.choices.len()).map(move |index| ChoiceRef { owner: self, index })
    }
}

impl Deref for SchemaRef<'_> {
    type Target = Subschema;

    fn deref(&self) -> &Subschema {
        self.get()
    }
}

impl PartialEq for SchemaRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.graph, other.graph) && self.id == other.id
    }
}

impl Eq for SchemaRef<'_> {}

impl Hash for SchemaRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.get(), state);
    }
}

/// One of a subschema's choices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChoiceRef<'g> {
    pub owner: SchemaRef<'g>,
    index: usize,
}

impl<'g> ChoiceRef<'g> {
    pub fn get(self) -> &'g Choice {
        &self.owner.get().choices[self.index]
    }

    /// The branches of a union. A conditional has none.
    pub fn branches(self) -> &'g [Id] {
        match self.get() {
            Choice::AnyOf(branches) | Choice::OneOf(branches) => branches,
            Choice::If(_) => &[],
        }
    }

    pub fn branch(self, index: usize) -> SchemaRef<'g> {
        self.owner.resolve(self.branches()[index])
    }
}

/// A condition that a value must meet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Constraint<'g> {
    All(Rc<[Constraint<'g>]>),
    Pass(SchemaRef<'g>),
    Fail(SchemaRef<'g>),
    /// The value passes this choice, whether or not it passes the rest of the subschema.
    Choose(ChoiceRef<'g>),
    /// The value fails every branch of a union, apart from the one at `except`.
    NoBranch {
        union: ChoiceRef<'g>,
        except: Option<usize>,
    },
    /// The value passes `count` of a union's branches from the one at `from` on.
    Branches {
        union: ChoiceRef<'g>,
        from: usize,
        count: usize,
    },

    OfType(Types),
    NotOfType(Types),
    Is(Rc<Value>),
    IsNot(Rc<Value>),
    /// The value is of the type that the keyword applies to, and fails the keyword.
    Violates(SchemaRef<'g>, Keyword),
    /// The value is a string, an array or an object with so many characters, elements or members.
    Size(Types, CountRange),
    /// The value is a string that matches one of a subschema's `patternProperties`, or does not.
    Matches(SchemaRef<'g>, usize, bool),

    Lacks(Rc<str>),
    Member(Rc<str>, Rc<Constraint<'g>>),
    SomeMember(Keys<'g>, Rc<Constraint<'g>>),

    Element(usize, Rc<Constraint<'g>>),
    SomeElement(Indexes<'g>, Rc<Constraint<'g>>),
    /// The value is an array in which so many elements pass the subschema.
    Contains(SchemaRef<'g>, CountRange),
    /// The value is an array with the same element twice.
    Repeats,
}

/// Some of an object's keys, as a subschema sees them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Keys<'g> {
    Matching(SchemaRef<'g>, usize),
    Additional(SchemaRef<'g>),
    Unevaluated(SchemaRef<'g>),
    /// The keys that fail this `propertyNames`.
    Misnamed(SchemaRef<'g>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Indexes<'g> {
    From(usize),
    Unevaluated(SchemaRef<'g>),
}

/// The counts from `min` to `max`, both included.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CountRange {
    pub min: u64,
    pub max: u64,
}

impl CountRange {
    pub const ANY: Self = Self { min: 0, max: u64::MAX };

    pub fn at_least(min: u64) -> Self {
        Self { min, ..Self::ANY }
    }

    pub fn at_most(max: u64) -> Self {
        Self { max, ..Self::ANY }
    }

    /// The sizes that an assertion allows, if it is about size.
    pub fn allowed_by(assertion: &Assertion) -> Option<Self> {
        use Keyword::*;

        match assertion.keyword {
            MinLength | MinItems | MinProperties => assertion.value.as_u64().map(Self::at_least),
            MaxLength | MaxItems | MaxProperties => assertion.value.as_u64().map(Self::at_most),
            _ => None,
        }
    }

    pub fn and(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The ranges below and above this one.
    pub fn outside(self) -> impl Iterator<Item = Self> {
        let below = self.min.checked_sub(1).map(Self::at_most);
        below.into_iter().chain(self.max.checked_add(1).map(Self::at_least))
    }

    pub fn contains(self, count: usize) -> bool {
        (self.min..=self.max).contains(&(count as u64))
    }
}

impl<'g> Constraint<'g> {
    pub const ANYTHING: Self = Self::OfType(Types::ANY);

    pub fn all(constraints: impl IntoIterator<Item = Self>) -> Self {
        Self::All(constraints.into_iter().collect())
    }

    pub(super) fn passed(&self) -> Option<SchemaRef<'g>> {
        if let Self::Pass(schema) = self { Some(*schema) } else { None }
    }

    /// Whether a value of this type can meet the constraint, as far as can be told without a
    /// search.
    pub(super) fn allows_type(&self, kind: Types) -> bool {
        match self {
            Self::All(constraints) => {
                constraints.iter().all(|constraint| constraint.allows_type(kind))
            }
            Self::Pass(schema) => schema.types.includes(kind),
            Self::OfType(types) | Self::Size(types, _) => types.includes(kind),
            Self::NotOfType(types) => !types.includes(kind),
            Self::Is(value) => Types::of(&&**value) == kind,
            Self::Violates(_, keyword) => keyword.applies_to().includes(kind),
            Self::Matches(..) => kind == Types::STRING,
            Self::Lacks(_) | Self::Member(..) | Self::SomeMember(..) => kind == Types::OBJECT,
            Self::Element(..) | Self::SomeElement(..) | Self::Contains(..) | Self::Repeats => {
                kind == Types::ARRAY
            }
            Self::Fail(_) | Self::Choose(_) | Self::IsNot(_) => true,
            Self::NoBranch { .. } | Self::Branches { .. } => true,
        }
    }
}
