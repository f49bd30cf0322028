//! The schemas before the latest.
//!
//! The declared reading is not transitive: `{code: string}`, then no `code`, then `{code: integer}`
//! passes each step. So even at a level that looks at the latest schema alone, a new one must be
//! compatible with each older one that the latest is.

use std::{cell::LazyCell, sync::Arc};

use super::{
    Check, Direction,
    descent::{self, Allowance},
    json_schema, unproven,
};
use crate::{Finding, InvalidSchema, Loader, Policy, Rule, Source};

/// Adds the findings against the older schemas, which are newest first.
pub fn extend(
    findings: &mut Vec<Finding>,
    check: &Check<'_>,
    older: &[Arc<Source>],
    loader: &dyn Loader,
) -> Result<(), InvalidSchema> {
    let Check { new, latest, policy, budget, .. } = check;
    // A transitive level also asks what the latest has given up.
    let trusts_latest = check.rule == Rule::Event || !check.level.is_transitive();
    if trusts_latest && *policy == Policy::Strict {
        return Ok(());
    }
    // Then the new schema reads whatever the latest does, and the older ones need no search.
    let reads_all_of_latest = LazyCell::new(|| {
        let claim = Direction::Backward.claim(new, latest, Policy::Strict);
        budget.share(budget.left() / 4, || claim.prove(budget).is_ok())
    });

    let allowance = &Allowance::new();
    for (against, source) in (1..).zip(older) {
        // An admin may waive what has been found so far, so the rest is still to be checked.
        if findings.iter().any(|finding| !finding.waivable) {
            break;
        }
        let older = loader.load(source)?;
        let older = json_schema(&older);
        for direction in check.directions() {
            let [claim, precedent] = [new, latest].map(|it| direction.claim(it, older, *policy));
            let follows = || {
                direction == Direction::Backward
                    && *reads_all_of_latest
                    && (trusts_latest || precedent.is_evident(budget))
            };
            if claim.is_evident(budget) || follows() {
                continue;
            }
            let Err(doubt) = claim.prove(budget) else { continue };
            let given_up = if trusts_latest { precedent.prove(budget).err() } else { None };
            let given_up = given_up.filter(|it| it.outcome.is_ok());
            if given_up.is_some() && check.rule != Rule::Event {
                continue;
            }
            let describe = |doubt| descent::findings(&doubt, direction, usize::MAX, allowance);
            let mut found = describe(doubt);
            // Under the event rules only the places that an admin has given up on are let off.
            let excused = given_up.map(describe).unwrap_or_default();
            found.retain(|it| !excused.iter().chain(&*findings).any(|known| known.path == it.path));
            if allowance.is_spent() && found.iter().all(|finding| finding.waivable) {
                let message = "it takes too many steps to compare it with so long a history";
                findings.push(Finding { against, ..unproven(String::new(), message.to_owned()) });
                return Ok(());
            }
            findings.extend(found.into_iter().map(|finding| Finding { against, ..finding }));
        }
    }
    Ok(())
}
