use crate::json::{
    Node,
    budget::Exhausted,
    graph::{Assertion, Contains, Id, Types},
};

/// One reason why a value fails a subschema.
pub enum Fault<'a> {
    Type(Types),
    Assertion(&'a Assertion),
    Missing { key: &'a str, because_of: Option<&'a str> },
    Name(&'a str),
    Member { key: &'a str, child: Child<'a> },
    Element { index: usize, child: Child<'a> },
    Contains { bounds: Contains, found: u64 },
    InPlace(Id),
    NoBranch { keyword: &'static str, branches: &'a [Id] },
    SeveralBranches,
    Not,
}

/// Takes each fault that a judge finds, and says whether to go on.
pub trait Report: FnMut(Fault<'_>) -> Result<(), Stop> {}

impl<F: FnMut(Fault<'_>) -> Result<(), Stop>> Report for F {}

/// A member or element, and a subschema that a keyword gives it.
#[derive(Clone, Copy)]
pub struct Child<'a> {
    pub keyword: &'static str,
    pub schema: Id,
    pub value: Node<'a>,
}

/// Why a search for faults ended early.
pub enum Stop {
    Enough,
    Exhausted,
}

impl From<Exhausted> for Stop {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}
