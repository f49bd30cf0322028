//! What a format says of one type, without going into the types inside it.

use serde_json::Value;

use super::Presence;
use crate::{
    budget::Budget,
    pointer::pointer_to,
    wording::{brief, cut, first_of},
};

const MAX_NAME_CHARS: usize = 200;
const MAX_VALUES: usize = 300;

/// The types of one schema, as a format describes them for the table.
pub trait TypeGraph: Sized {
    /// A use of a type.
    type Node;
    /// Identifies a type, so that one which occurs inside itself is noticed.
    type Identity: PartialEq;

    /// Describes one type. It may leave things out once the budget is used up.
    fn shape(&self, node: &Self::Node, budget: &Budget) -> Shape<Self>;
}

pub struct Shape<G: TypeGraph> {
    pub kind: String,
    /// The name to show in place of the kind, where the type occurs inside itself.
    pub title: Option<String>,
    pub identity: Option<G::Identity>,
    pub is_nullable: bool,
    pub constraints: Vec<String>,
    /// The only values allowed, each in full. See [`Shape::allow`].
    pub values: Vec<String>,
    pub description: Option<String>,
    pub is_deprecated: bool,
    /// What an array or a map holds, which shares its row. Such a shape has no members.
    pub element: Option<G::Node>,
    pub members: Vec<Member<G::Node>>,
}

/// A row below a shape's own.
pub struct Member<Node> {
    pub name: String,
    /// What the row adds to the path of its parent.
    pub step: String,
    pub presence: Presence,
    /// Whether the row only groups the rows below it, whose paths then leave out its step.
    pub is_heading: bool,
    pub node: Node,
}

impl<G: TypeGraph> Shape<G> {
    pub fn of_kind(kind: impl Into<String>) -> Self {
        Self {
            kind: kind.into(),
            title: None,
            identity: None,
            is_nullable: false,
            constraints: Vec::new(),
            values: Vec::new(),
            description: None,
            is_deprecated: false,
            element: None,
            members: Vec::new(),
        }
    }

    /// Notes that only these values are allowed.
    pub fn allow(&mut self, values: Vec<String>, budget: &Budget) {
        budget.drain(values.iter().map(|value| 1 + value.len() / 64).sum());
        self.constraints.push(one_of(&values));
        self.values.extend(values);
    }
}

impl<Node> Member<Node> {
    pub fn field(name: &str, is_required: bool, node: Node) -> Self {
        let name = cut(name, MAX_NAME_CHARS);
        let presence = if is_required { Presence::Required } else { Presence::Optional };
        Self { step: pointer_to(&name), name, presence, is_heading: false, node }
    }

    pub fn variant(label: &str, node: Node) -> Self {
        let name = cut(label, MAX_NAME_CHARS);
        let step = pointer_to(&format!("({name})"));
        Self { name, step, presence: Presence::Variant, is_heading: false, node }
    }
}

/// A value as a constraint quotes it.
pub fn shown(value: &Value, budget: &Budget) -> String {
    if budget.left() == 0 {
        return "…".to_owned();
    }
    let text = value.to_string();
    budget.drain(text.len() / 64);
    brief(text)
}

/// The constraint that only these values are allowed.
fn one_of(values: &[String]) -> String {
    let lead = if values.len() == 1 { "always" } else { "one of" };
    format!("{lead} {}", first_of(values.iter().map(brief), MAX_VALUES))
}

/// Whether [`one_of`] wrote the constraint, for a field or for its elements.
pub fn lists_values(constraint: &str) -> bool {
    let own = constraint.trim_start_matches("each: ");
    own.starts_with("one of ") || own.starts_with("always ")
}
