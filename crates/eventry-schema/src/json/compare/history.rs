//! Compares the new schema with those before the latest.
//!
//! Lenient compatibility is not transitive: a string `code`, then no `code`, then an integer `code`
//! passes each step. So even at a level that looks at the latest schema alone, a new one must be
//! compatible with each older one that the latest is compatible with.

use std::{cell::LazyCell, sync::Arc};

use super::{
    checker::{Checker, json_schema},
    diagnosis::{self, DiagnosisBudget},
    findings::unproven,
};
use crate::{Direction, Finding, InvalidSchema, Loader, Policy, Rule, Source};

/// Adds the findings against the older schemas, which are newest first.
pub fn extend(
    findings: &mut Vec<Finding>,
    checker: &Checker<'_>,
    older: &[Arc<Source>],
    loader: &dyn Loader,
) -> Result<(), InvalidSchema> {
    let Checker { new, latest, policy, budget, .. } = checker;
    // A transitive level also checks the older schemas that the latest one already breaks.
    let trusts_latest = checker.rule == Rule::Event || !checker.level.is_transitive();
    if trusts_latest && *policy == Policy::Strict {
        return Ok(());
    }
    // If the new schema accepts all that the latest does, it reads every older schema that the
    // latest reads, and those need no search.
    let reads_all_of_latest = LazyCell::new(|| {
        let claim = Direction::Backward.claim(new, latest, Policy::Strict);
        budget.share(budget.left() / 4, || claim.prove(budget).is_ok())
    });

    let diagnosis_budget = &DiagnosisBudget::new();
    for (against, source) in (1..).zip(older) {
        // An admin may waive what has been found so far, so the rest is still to be checked.
        if findings.iter().any(|finding| !finding.waivable) {
            break;
        }
        let older = loader.load(source)?;
        let older = json_schema(&older);
        for direction in checker.directions() {
            let [claim, latest_claim] =
                [new, latest].map(|later| direction.claim(later, older, *policy));
            let follows = || {
                direction == Direction::Backward
                    && *reads_all_of_latest
                    && (trusts_latest || latest_claim.holds_structurally(budget))
            };
            if claim.holds_structurally(budget) || follows() {
                continue;
            }
            let Err(failed_proof) = claim.prove(budget) else { continue };
            let already_broken =
                if trusts_latest { latest_claim.prove(budget).err() } else { None };
            let already_broken = already_broken.filter(|failed| failed.outcome.is_ok());
            if already_broken.is_some() && checker.rule != Rule::Event {
                continue;
            }
            let describe = |failed_proof| {
                diagnosis::findings(&failed_proof, direction, usize::MAX, diagnosis_budget)
            };
            let mut found = describe(failed_proof);
            // The event rules excuse only the paths at which the latest schema already breaks the
            // older one, since an admin has accepted those breaks.
            let excused = already_broken.map(describe).unwrap_or_default();
            found.retain(|finding| {
                !excused.iter().chain(&*findings).any(|known| known.path == finding.path)
            });
            if diagnosis_budget.is_spent() && found.iter().all(|finding| finding.waivable) {
                let message = "it takes too many steps to compare it with so long a history";
                findings.push(Finding { against, ..unproven(String::new(), message.to_owned()) });
                return Ok(());
            }
            findings.extend(found.into_iter().map(|finding| Finding { against, ..finding }));
        }
    }
    Ok(())
}
