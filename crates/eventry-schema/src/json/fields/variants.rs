//! Unions and conditions: a phrase where that says it all, and otherwise a row for each branch.

use std::{collections::HashSet, rc::Rc};

use indexmap::IndexMap;

use super::{
    constraints,
    node::{FieldNode, Properties},
};
use crate::{
    budget::Budget,
    fields::{Member, shown},
    json::{
        graph::{Conditional, Graph, Id, Types},
        merged::{Merged, MergedUnion},
    },
    wording::{brief, cut, listed},
};

#[derive(Default)]
pub struct BranchRows<'g> {
    /// The types that the branches leave.
    pub types: Types,
    /// The type to show for a union that has rows, such as `one of 3`.
    pub kind: Option<String>,
    pub constraints: Vec<String>,
    /// For each union of constants, the values that it allows.
    pub lists: Vec<Vec<String>>,
    pub members: Vec<Member<FieldNode<'g>>>,
}

pub(super) fn of<'g>(
    graph: &'g Graph,
    merged: &Merged<'g>,
    beside: &Rc<Properties<'g>>,
    budget: &Budget,
) -> BranchRows<'g> {
    let mut variants = BranchRows::default();
    let node = |id| FieldNode { ids: vec![id], beside: Some(beside.clone()) };
    for union in &merged.unions {
        let branches: Vec<_> =
            union.branches.iter().map(|id| Merged::of(graph, &[*id], budget)).collect();
        let null = if union.has_null { Types::NULL } else { Types::NONE };
        variants.types =
            variants.types & branches.iter().map(|branch| branch.types).chain([null]).collect();
        if branches.iter().all(is_flat) {
            let Some(values) = constants(union, &branches) else {
                variants.constraints.extend(phrase(union, &branches, budget));
                continue;
            };
            variants.lists.push(values);
            if branches.iter().any(is_explained) {
                let labels = branches.iter().map(|branch| constraints::summary(branch, budget));
                let labelled = labels.zip(&union.branches);
                variants
                    .members
                    .extend(labelled.map(|(label, id)| Member::variant(&label, node(*id))));
            }
            continue;
        }
        let lead = if union.is_exclusive { "one" } else { "any" };
        variants.kind.get_or_insert_with(|| format!("{lead} of {}", branches.len()));
        let labelled = labels(graph, &branches, budget).into_iter().zip(&union.branches);
        variants.members.extend(labelled.map(|(label, id)| Member::variant(&label, node(*id))));
    }
    for &Conditional { condition, then, otherwise } in &merged.conditionals {
        let condition = Merged::of(graph, &[condition], budget);
        let condition_text = condition_text(graph, &condition, budget);
        for (lead, id) in [("if", then), ("unless", otherwise)] {
            variants.members.extend(
                id.map(|id| Member::variant(&format!("{lead} {condition_text}"), node(id))),
            );
        }
    }
    variants
}

/// Whether a branch has nothing inside that would need a row.
fn is_flat(branch: &Merged<'_>) -> bool {
    branch.identity.is_empty() && branch.conditionals.is_empty()
}

fn is_explained(branch: &Merged<'_>) -> bool {
    branch
        .annotation(|annotations| &annotations.description)
        .or(branch.annotation(|annotations| &annotations.title))
        .is_some()
}

/// What a union allows, if every branch lists its values. `oneOf` refuses a value that two list.
fn constants(union: &MergedUnion, branches: &[Merged<'_>]) -> Option<Vec<String>> {
    let mut uses = IndexMap::<_, usize>::new();
    for branch in branches {
        for value in branch.listed_values()? {
            *uses.entry(value.to_string()).or_default() += 1;
        }
    }
    uses.retain(|_, uses| *uses == 1 || !union.is_exclusive);
    Some(uses.into_keys().collect())
}

fn phrase(union: &MergedUnion, branches: &[Merged<'_>], budget: &Budget) -> Option<String> {
    let is_only_a_type = |branch: &Merged<'_>| {
        branch.parts.iter().all(|part| part.assertions.is_empty() && part.required.is_empty())
    };
    if !union.is_exclusive && branches.iter().all(is_only_a_type) {
        return None;
    }
    let lead = if union.is_exclusive { "exactly one of" } else { "at least one of" };
    let summaries = branches.iter().take(20).map(|branch| constraints::summary(branch, budget));
    Some(cut(&format!("{lead}: {}", Vec::from_iter(summaries).join(" | ")), 300))
}

/// A label by position is the last resort, since it changes when a branch is put in before.
fn labels(graph: &Graph, branches: &[Merged<'_>], budget: &Budget) -> Vec<String> {
    let tags: Vec<_> = branches.iter().map(|branch| tags(graph, branch, budget)).collect();
    // A constant that several branches have tells none of them apart.
    let mut seen = HashSet::new();
    let shared: HashSet<_> = tags.iter().flatten().filter(|tag| !seen.insert(*tag)).collect();
    let label = |(index, branch): (usize, &Merged<'_>)| {
        let tag = tags[index].iter().find(|tag| !shared.contains(tag)).map(String::as_str);
        let name = branch
            .annotation(|annotations| &annotations.title)
            .or(tag)
            .or(branch.annotation(|annotations| &annotations.referred_name));
        match (name, branch.meant_types()) {
            (Some(name), _) => cut(name, 120),
            (None, Types::OBJECT | Types::ANY) => format!("option {}", index + 1),
            (None, types) => types.to_string(),
        }
    };
    branches.iter().enumerate().map(label).collect()
}

/// The fields that a schema holds to a constant, as `kind = "card"`.
fn tags(graph: &Graph, of: &Merged<'_>, budget: &Budget) -> Vec<String> {
    let tag =
        |(name, ids): (&str, Vec<Id>)| match Merged::of(graph, &ids, budget).listed_values()? {
            [only] => Some(format!("{} = {}", brief(name), shown(only, budget))),
            _ => None,
        };
    of.properties().into_iter().filter_map(tag).collect()
}

/// The condition of an `if`, in a few words.
fn condition_text(graph: &Graph, condition: &Merged<'_>, budget: &Budget) -> String {
    let clause = |(name, ids): (&str, Vec<Id>)| {
        let (name, field) = (brief(name), Merged::of(graph, &ids, budget));
        let summary = constraints::summary(&field, budget);
        match field.listed_values() {
            _ if ids.is_empty() => format!("{name} is present"),
            Some([_]) => format!("{name} = {summary}"),
            Some(_) => format!("{name} is one of {summary}"),
            None => format!("{name} is {summary}"),
        }
    };
    let clauses = condition.properties().into_iter().map(clause);
    if clauses.len() == 0 { constraints::summary(condition, budget) } else { listed(clauses) }
}
