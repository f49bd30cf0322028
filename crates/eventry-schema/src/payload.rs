use super::{
    Budget,
    json::{Node, bytes_of},
};

/// Data to check against a schema.
#[derive(Clone, Copy)]
pub struct Payload<'a> {
    pub encoding: Encoding<'a>,
    /// Whether a field that the schema does not declare is a violation. Its keyword is then
    /// [`Violation::UNDECLARED`].
    pub strict: bool,
    /// The Protobuf message that the payload must be. By default it is the one that the framing
    /// names, or else the schema's first.
    pub message: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Encoding<'a> {
    /// The format's JSON encoding.
    Json(Node<'a>),
    /// The format's binary encoding.
    Binary(&'a [u8]),
    /// What follows Confluent's magic byte and schema id. For Protobuf it starts with the message
    /// indexes.
    Framed(&'a [u8]),
}

impl<'a> Payload<'a> {
    pub fn new(encoding: Encoding<'a>) -> Self {
        Self { encoding, strict: false, message: None }
    }

    pub fn bytes(&self) -> usize {
        match self.encoding {
            Encoding::Json(node) => bytes_of(node).len(),
            Encoding::Binary(bytes) | Encoding::Framed(bytes) => bytes.len(),
        }
    }
}

/// One way in which a payload is invalid under its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// A JSON Pointer into the payload. For a missing or unwanted field it names that field.
    pub path: String,
    pub keyword: String,
    pub message: String,
}

impl Violation {
    /// The keyword for a field that only a strict check refuses.
    pub const UNDECLARED: &str = "undeclared";
    /// The keyword for a check that ran out of steps.
    pub const BUDGET: &str = "budget";

    /// The violation for a payload that is refused unchecked, because the budget ran out.
    pub(super) fn unchecked(budget: &Budget) -> Self {
        Self::out_of_steps("it is refused without a verdict, since checking it", budget)
    }

    /// Says that a task ran out of steps, and empties the budget so that its owner can tell.
    pub(super) fn out_of_steps(task: &str, budget: &Budget) -> Self {
        budget.drain(usize::MAX);
        let message = format!("{task} takes more steps than the limit for its size");
        Self { path: String::new(), keyword: Self::BUDGET.to_owned(), message }
    }
}
