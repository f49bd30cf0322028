use std::{
    hash::{Hash, Hasher},
    ops::Deref,
    ptr,
    rc::Rc,
};

use serde_json::Value;

use crate::json::graph::{Assertion, Choice, Graph, Id, Keyword, Subschema, Types};

/// A subschema of either side's graph.
#[derive(Clone, Copy)]
pub struct Sub<'g> {
    pub graph: &'g Graph,
    pub id: Id,
}

impl<'g> Sub<'g> {
    pub fn root(graph: &'g Graph) -> Self {
        Self::of(graph, Graph::ROOT)
    }

    /// All uses of a definition are one subschema.
    pub fn of(graph: &'g Graph, id: Id) -> Self {
        Self { graph, id: graph.target(id) }
    }

    /// Another subschema of the same graph.
    pub fn to(self, id: Id) -> Self {
        Self::of(self.graph, id)
    }

    pub fn schema(self) -> &'g Subschema {
        &self.graph[self.id]
    }

    pub(super) fn choices(self) -> impl Iterator<Item = ChoiceOf<'g>> {
        (0..self.choices.len()).map(move |index| ChoiceOf { owner: self, index })
    }
}

impl Deref for Sub<'_> {
    type Target = Subschema;

    fn deref(&self) -> &Subschema {
        self.schema()
    }
}

impl PartialEq for Sub<'_> {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.graph, other.graph) && self.id == other.id
    }
}

impl Eq for Sub<'_> {}

impl Hash for Sub<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.schema(), state);
    }
}

/// One of a subschema's choices.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChoiceOf<'g> {
    pub owner: Sub<'g>,
    index: usize,
}

impl<'g> ChoiceOf<'g> {
    pub fn choice(self) -> &'g Choice {
        &self.owner.schema().choices[self.index]
    }

    /// The branches of a union. A conditional has none.
    pub fn branches(self) -> &'g [Id] {
        match self.choice() {
            Choice::AnyOf(branches) | Choice::OneOf(branches) => branches,
            Choice::If(_) => &[],
        }
    }

    pub fn branch(self, index: usize) -> Sub<'g> {
        self.owner.to(self.branches()[index])
    }
}

/// Something that a value must be.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Need<'g> {
    All(Rc<[Need<'g>]>),
    Pass(Sub<'g>),
    Fail(Sub<'g>),
    /// It passes this choice, whatever it makes of the rest of the subschema.
    Choose(ChoiceOf<'g>),
    /// It fails every branch of a union, apart from the one at `except`.
    NoBranch {
        union: ChoiceOf<'g>,
        except: Option<usize>,
    },
    /// It passes `count` of a union's branches from the one at `from` on.
    Branches {
        union: ChoiceOf<'g>,
        from: usize,
        count: usize,
    },

    OfType(Types),
    NotOfType(Types),
    Is(Rc<Value>),
    IsNot(Rc<Value>),
    /// It is of the keyword's type, and fails it.
    Breaks(Sub<'g>, Keyword),
    /// It is a string, an array or an object with so many characters, elements or members.
    Size(Types, Span),
    /// It is a string that matches one of a subschema's `patternProperties`, or does not.
    Matches(Sub<'g>, usize, bool),

    Lacks(Rc<str>),
    Member(Rc<str>, Rc<Need<'g>>),
    SomeMember(Keys<'g>, Rc<Need<'g>>),

    Element(usize, Rc<Need<'g>>),
    SomeElement(Indexes<'g>, Rc<Need<'g>>),
    /// It is an array in which so many elements pass the subschema.
    Contains(Sub<'g>, Span),
    /// It is an array with the same element twice.
    Repeats,
}

/// Some of an object's keys, as a subschema sees them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Keys<'g> {
    Matching(Sub<'g>, usize),
    Additional(Sub<'g>),
    Unevaluated(Sub<'g>),
    /// Those that fail this `propertyNames`.
    Misnamed(Sub<'g>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Indexes<'g> {
    From(usize),
    Unevaluated(Sub<'g>),
}

/// The counts from `min` to `max`, both included.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub min: u64,
    pub max: u64,
}

impl Span {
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

    /// The counts below it and those above it.
    pub fn outside(self) -> impl Iterator<Item = Self> {
        let below = self.min.checked_sub(1).map(Self::at_most);
        below.into_iter().chain(self.max.checked_add(1).map(Self::at_least))
    }

    pub fn contains(self, count: usize) -> bool {
        (self.min..=self.max).contains(&(count as u64))
    }
}

impl<'g> Need<'g> {
    pub const ANYTHING: Self = Self::OfType(Types::ANY);

    pub fn all(needs: impl IntoIterator<Item = Self>) -> Self {
        Self::All(needs.into_iter().collect())
    }

    pub(super) fn passed(&self) -> Option<Sub<'g>> {
        if let Self::Pass(sub) = self { Some(*sub) } else { None }
    }

    /// Whether a value of this type can meet it, as far as its form shows.
    pub(super) fn suits(&self, kind: Types) -> bool {
        match self {
            Self::All(needs) => needs.iter().all(|need| need.suits(kind)),
            Self::Pass(sub) => sub.types.includes(kind),
            Self::OfType(types) | Self::Size(types, _) => types.includes(kind),
            Self::NotOfType(types) => !types.includes(kind),
            Self::Is(value) => Types::of(&&**value) == kind,
            Self::Breaks(_, keyword) => keyword.applies_to().includes(kind),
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
