//! Holds a new schema to a rule. It is compatible by a proof, incompatible by a confirmed example,
//! or else unproven.

mod changes;
mod descent;
mod dispatch;
mod event;
mod examples;
mod fields;
mod findings;
mod history;
mod proof;
mod variants;
mod widening;

use std::sync::Arc;

use super::{JsonSchema, budget::Budget};
use crate::{
    Comparison, Direction, Finding, FindingRule, InvalidSchema, Level, Loader, Policy, Rule,
    Schema, Source,
};
use descent::Allowance;
use proof::Claim;
pub use widening::widened;

/// The steps for the proofs of one comparison.
const MAX_STEPS: usize = 5_000_000;

/// Judges `new` as the successor of `earlier`, which is newest first. It stops at the first earlier
/// schema that gives a finding which cannot be waived.
pub fn compare(
    new: &Source,
    earlier: &[Arc<Source>],
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    let new = loader.load(new)?;
    let (level, policy) = match rule {
        Rule::Level(level, policy) => (level, policy),
        Rule::Event => (Level::BackwardTransitive, Policy::Lenient),
    };
    let Some((latest, older)) = earlier.split_first().filter(|_| level != Level::None) else {
        return Ok(Comparison::default());
    };
    let latest = loader.load(latest)?;
    let (new, latest) = (json_schema(&new), json_schema(&latest));
    let check = Check { new, latest, rule, level, policy, budget: Budget::new(MAX_STEPS) };

    let mut comparison = match rule {
        Rule::Level(..) => Comparison { findings: check.against_latest(), ..Comparison::default() },
        Rule::Event => event::compare(&check),
    };
    history::extend(&mut comparison.findings, &check, older, loader)?;
    comparison.equivalent &= comparison.findings.is_empty();
    // An admin may still let waivable findings pass, and should then hear of widening too.
    let may_pass = comparison.findings.iter().all(|finding| finding.waivable);
    if rule == Rule::Event && may_pass && !comparison.equivalent {
        comparison.warnings.extend(widening::warning(&check, &comparison.findings, older, loader)?);
    }
    Ok(comparison)
}

fn json_schema(schema: &Schema) -> &JsonSchema {
    let Schema::Json(schema) = schema else { unreachable!("the formats were compared first") };
    schema
}

impl Direction {
    fn claim<'a>(
        self,
        later: &'a JsonSchema,
        earlier: &'a JsonSchema,
        policy: Policy,
    ) -> Claim<'a> {
        let (writer, reader) = self.writer_and_reader(later, earlier);
        Claim { reader, writer, policy }
    }
}

struct Check<'a> {
    new: &'a JsonSchema,
    latest: &'a JsonSchema,
    rule: Rule,
    level: Level,
    policy: Policy,
    budget: Budget,
}

impl Check<'_> {
    fn against_latest(&self) -> Vec<Finding> {
        self.directions()
            .flat_map(|direction| self.findings(direction, self.new, self.latest))
            .collect()
    }

    fn findings(
        &self,
        direction: Direction,
        later: &JsonSchema,
        earlier: &JsonSchema,
    ) -> Vec<Finding> {
        let doubt = direction.claim(later, earlier, self.policy).prove(&self.budget).err();
        doubt
            .map(|doubt| descent::findings(&doubt, direction, usize::MAX, &Allowance::new()))
            .unwrap_or_default()
    }

    fn directions(&self) -> impl Iterator<Item = Direction> + use<> {
        self.level.directions().iter().copied()
    }
}

fn unproven(path: String, message: String) -> Finding {
    Finding::new(FindingRule::Unproven, path, message)
}
