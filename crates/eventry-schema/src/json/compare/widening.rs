//! Whether a consumer that holds an earlier revision rejects events that the new one allows.

use std::sync::Arc;

use super::{
    checker::{Checker, json_schema},
    diagnosis::{self, DiagnosisBudget},
    findings::LENIENT_HINT,
};
use crate::{
    Direction, Finding, FindingRule, InvalidSchema, Loader, Policy, Source, Warning,
    json::{
        JsonSchema,
        budget::Budget,
        graph::{Graph, Types},
    },
};

/// A warning refuses nothing, so its steps are kept apart from those that decide the verdict.
const MAX_STEPS: usize = 1_000_000;

/// A warning about the first event found that the new schema allows and an earlier one rejects.
/// `findings` are those that an admin may waive.
pub fn warning(
    checker: &Checker<'_>,
    findings: &[Finding],
    older: &[Arc<Source>],
    loader: &dyn Loader,
) -> Result<Option<Warning>, InvalidSchema> {
    let (budget, diagnosis_budget) = (&Budget::new(MAX_STEPS), &DiagnosisBudget::new());
    let rejections = |later: &JsonSchema, earlier: &JsonSchema, policy, limit| {
        let failed_proof = Direction::Forward.claim(later, earlier, policy).prove(budget).err();
        failed_proof.map_or_else(Vec::new, |failed_proof| {
            diagnosis::findings(&failed_proof, Direction::Forward, limit, diagnosis_budget)
        })
    };
    let first_new = |found: Vec<Finding>, known: &[Finding]| {
        found.into_iter().find(|finding| known.iter().all(|known| known.path != finding.path))
    };

    // A declared field is the likelier cause, but validation passes undeclared ones too. A removed
    // field may now hold anything, which its own finding already says.
    let found = rejections(checker.new, checker.latest, Policy::Lenient, 1).pop().or_else(|| {
        let limit = findings.len() + 1;
        first_new(rejections(checker.new, checker.latest, Policy::Strict, limit), findings)
    });
    if let Some(finding) = found {
        return Ok(Some(widened(&finding)));
    }
    // An object that was opened earlier, and gains a field now, is still closed for some consumers.
    for source in older {
        let older = loader.load(source)?;
        let older = json_schema(&older);
        if !limits_keys(&older.graph) {
            continue;
        }
        let found = rejections(checker.new, older, Policy::Lenient, usize::MAX);
        if !found.is_empty()
            && let Some(finding) =
                first_new(found, &rejections(checker.latest, older, Policy::Lenient, usize::MAX))
        {
            return Ok(Some(widened(&finding)));
        }
    }
    Ok(None)
}

/// The warning for a finding that an earlier schema rejects what a later one allows.
pub fn widened(Finding { rule, path, message, .. }: &Finding) -> Warning {
    let place = if path.is_empty() { "the root" } else { &format!("`{path}`") };
    let advice = match rule {
        FindingRule::Unproven => "consumers may need an upgrade before producers use this",
        _ => "upgrade consumers before producers use this",
    };
    // The hint about the policy is dropped, because no policy turns the warning off.
    Warning::new("widened", format!("{advice}: at {place}, {}", message.replace(LENIENT_HINT, "")))
}

/// Whether a schema says anything about keys that it does not name.
fn limits_keys(graph: &Graph) -> bool {
    graph.ids().map(|id| &graph[id]).any(|schema| {
        let others =
            [schema.additional_properties, schema.unevaluated_properties, schema.property_names];
        others.iter().flatten().any(|id| !graph[*id].blank || graph[*id].types == Types::NONE)
            || !schema.pattern_properties.is_empty()
    })
}
