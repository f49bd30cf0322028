//! Confirms a witness with the real validator, and makes it look like an event.

use serde_json::Value;

use super::{changes::MAX_FINDINGS, proof::Claim};
use crate::{
    Counterexample, Policy,
    json::{
        Document, JsonSchema,
        budget::Budget,
        declared::Position,
        example::overlay,
        graph::Graph,
        validate::{JUDGE_STEPS, Judge, Reason, reasons},
    },
};

pub struct Witness<'a> {
    pub claim: Claim<'a>,
    pub text: &'a str,
    pub budget: &'a Budget,
}

impl<'a> Witness<'a> {
    /// Returns `None` unless the writer sends the payload and the reader rejects it.
    pub fn confirmed(claim: Claim<'a>, text: &'a str, budget: &'a Budget) -> Option<Self> {
        budget.spend(text.len() / 4).ok()?;
        let document = Document::parse(text.as_bytes()).ok()?;
        let (payload, judge) = (document.root(), Judge::new(&claim.writer.graph, budget));
        let accepts = |schema: &JsonSchema| {
            budget
                .in_smaller_steps(JUDGE_STEPS, |budget| {
                    Judge::new(&schema.graph, budget).holds(Graph::ROOT, payload)
                })
                .ok()
        };
        let shows_a_break = accepts(claim.writer)?
            && !accepts(claim.reader)?
            && (claim.policy == Policy::Strict
                || judge.is_declared(&Position::root(), payload).ok()?);
        shows_a_break.then_some(Self { claim, text, budget })
    }

    /// The reasons why the reader rejects the payload.
    pub fn reasons(&self) -> Vec<Reason> {
        let Ok(document) = Document::parse(self.text.as_bytes()) else { return Vec::new() };
        reasons(&Judge::new(&self.claim.reader.graph, self.budget), document.root(), MAX_FINDINGS)
    }

    /// The payload as a finding shows it. It takes over as much of the schema's own example as it
    /// can while the reader still rejects it for the same reason.
    pub fn to_counterexample(&self, reason: &Reason) -> Counterexample {
        let plain = Counterexample::new(self.text.to_owned());
        let Some(mut payload) = plain.to_value() else { return plain };
        let roots = [&self.claim.writer.graph, &self.claim.reader.graph]
            .into_iter()
            .flat_map(|graph| [&graph[Graph::ROOT], &graph[graph.target(Graph::ROOT)]]);
        let model =
            roots.flat_map(|root| &root.examples).find_map(|text| serde_json::from_str(text).ok());
        let still_shows = |payload: &Value| {
            let (text, wanted) = (payload.to_string(), &reason.violation);
            let witness = Witness::confirmed(self.claim, &text, self.budget);
            let mut shown = witness.iter().flat_map(Witness::reasons).map(|found| found.violation);
            shown.any(|violation| violation == *wanted)
        };
        if let Some(model) = model {
            // Most steps are kept for the breaks that are still to be worded, which matter more
            // than looks.
            self.budget.share(self.budget.left() / 4, || {
                overlay(&mut payload, "", &model, self.budget, &still_shows)
            });
        }
        Counterexample::new(payload.to_string())
    }
}
