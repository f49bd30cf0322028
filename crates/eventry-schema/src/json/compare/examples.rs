//! A payload that shows a break: confirmed by the real validators, and made to look like an event.

use serde_json::Value;

use super::{changes::MAX_FINDINGS, proof::Claim};
use crate::{
    Counterexample, Policy,
    json::{
        Document, JsonSchema,
        budget::Budget,
        example::graft,
        graph::Graph,
        reading::Place,
        validate::{JUDGE_STEPS, Judge, Reason, reasons},
    },
};

pub struct Example<'a> {
    pub claim: Claim<'a>,
    pub text: &'a str,
    pub budget: &'a Budget,
}

impl<'a> Example<'a> {
    /// The payload, if the writer sends it and the reader rejects it.
    pub fn confirmed(claim: Claim<'a>, text: &'a str, budget: &'a Budget) -> Option<Self> {
        budget.spend(text.len() / 4).ok()?;
        let document = Document::parse(text.as_bytes()).ok()?;
        let (payload, judge) = (document.root(), Judge::new(&claim.writer.graph, budget));
        let verdict = |schema: &JsonSchema| {
            budget
                .in_smaller_steps(JUDGE_STEPS, |budget| {
                    Judge::new(&schema.graph, budget).holds(Graph::ROOT, payload)
                })
                .ok()
        };
        let shows_a_break = verdict(claim.writer)?
            && !verdict(claim.reader)?
            && (claim.policy == Policy::Strict
                || judge.is_declared(&Place::root(), payload).ok()?);
        shows_a_break.then_some(Self { claim, text, budget })
    }

    /// Why the reader rejects it.
    pub fn reasons(&self) -> Vec<Reason> {
        let Ok(document) = Document::parse(self.text.as_bytes()) else { return Vec::new() };
        reasons(&Judge::new(&self.claim.reader.graph, self.budget), document.root(), MAX_FINDINGS)
    }

    /// The payload with as much of the schema's own example in it as leaves the reason standing.
    pub fn lifelike(&self, reason: &Reason) -> Counterexample {
        let plain = Counterexample::new(self.text.to_owned());
        let Some(mut payload) = plain.to_value() else { return plain };
        let roots = [&self.claim.writer.graph, &self.claim.reader.graph]
            .into_iter()
            .flat_map(|graph| [&graph[Graph::ROOT], &graph[graph.target(Graph::ROOT)]]);
        let model =
            roots.flat_map(|root| &root.examples).find_map(|it| serde_json::from_str(it).ok());
        let still_shows = |payload: &Value| {
            let (text, wanted) = (payload.to_string(), &reason.violation);
            let example = Example::confirmed(self.claim, &text, self.budget);
            let mut shown = example.iter().flat_map(Example::reasons).map(|it| it.violation);
            shown.any(|it| it == *wanted)
        };
        if let Some(model) = model {
            // Looks matter less than the breaks that are still to be worded.
            self.budget.share(self.budget.left() / 4, || {
                graft(&mut payload, "", &model, self.budget, &still_shows)
            });
        }
        Counterexample::new(payload.to_string())
    }
}
