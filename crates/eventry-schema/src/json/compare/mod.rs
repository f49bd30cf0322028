//! The compatibility checker for JSON Schema. A new schema is compatible by a proof, incompatible
//! by a witness, or else unproven.
//!
//! # Glossary
//!
//! These words mean the same here and in `declared`, `structural` and `search`.
//!
//! What is checked:
//!
//! - The **writer** is the schema that a payload was made for, and the **reader** is the schema
//!   that must accept it. Backward, the new schema is the reader; forward, it is the writer.
//! - The writer **sends** every valid payload under the strict policy, and only those that hold
//!   nothing but declared fields under the lenient one.
//! - A **claim** says that the reader accepts all that the writer sends.
//! - A **witness** is a payload that the writer sends and the reader rejects. Each reason for the
//!   rejection is a **break**, which is reported as a finding with a counterexample.
//!
//! Which fields are declared (`declared`):
//!
//! - A **position** is a value's location in a payload, with the subschemas that describe it. The
//!   value must pass those that are **applied**. Those that are **mentioned** only declare names.
//! - A **choice** is an `anyOf`, a `oneOf` or an `if`. The first two are **unions** of branches,
//!   and a **tag** is a member whose `const` or `enum` tells those branches apart.
//! - A **case** is a position with some of its choices decided. A **variant** is a case for one
//!   branch of each union.
//! - A **record** is an object that holds only declared keys. Any other object is a **map**.
//!
//! How a claim is decided, in this order:
//!
//! - The **structural proof** (`structural`) compares the two graphs keyword by keyword.
//! - The **search** (`search`) looks for a value that meets a **goal**: a position and some
//!   **constraints**. A constraint with no alternatives is a **fact**, and any other is a
//!   **disjunction**. A **failure** is the constraint to fail a subschema in one particular way.
//! - The **diagnosis** (`diagnosis`) follows a failed proof, and searches for each of the reader's
//!   failures to find all the breaks.
//!
//! All work is counted in **steps** and not in time, so every machine reaches the same verdict.

mod changes;
mod checker;
mod diagnosis;
mod event;
mod fields;
mod findings;
mod history;
mod proof;
mod switch;
mod variants;
mod widening;
mod witness;

use std::sync::Arc;

use super::budget::Budget;
use crate::{Comparison, InvalidSchema, Level, Loader, Policy, Rule, Source};
use checker::{Checker, json_schema};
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
    let checker = Checker { new, latest, rule, level, policy, budget: Budget::new(MAX_STEPS) };

    let mut comparison = match rule {
        Rule::Level(..) => {
            Comparison { findings: checker.against_latest(), ..Comparison::default() }
        }
        Rule::Event => event::compare(&checker),
    };
    history::extend(&mut comparison.findings, &checker, older, loader)?;
    comparison.equivalent &= comparison.findings.is_empty();
    // An admin may still let waivable findings pass, and should then hear of widening too.
    let may_pass = comparison.findings.iter().all(|finding| finding.waivable);
    if rule == Rule::Event && may_pass && !comparison.equivalent {
        comparison.warnings.extend(widening::warning(
            &checker,
            &comparison.findings,
            older,
            loader,
        )?);
    }
    Ok(comparison)
}
