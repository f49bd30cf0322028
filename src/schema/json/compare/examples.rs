//! A payload that shows a break: confirmed by the real validators, and made to look like an event.

use serde_json::Value;

use super::{changes::MAX_FINDINGS, proof::Claim};
use crate::schema::{
    Policy,
    json::{
        Document,
        budget::Budget,
        graph::Graph,
        reading::Place,
        validate::{Judge, Reason, reasons},
        wording::pointer_to,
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
        let (payload, judge) = (document.root(), Judge::wary(&claim.writer.graph, budget));
        let shows_a_break = claim.writer.validator().ok()?.is_valid(payload)
            && !claim.reader.validator().ok()?.is_valid(payload)
            && (claim.policy == Policy::Strict
                || judge.is_declared(&Place::root(), payload).ok()?);
        shows_a_break.then_some(Self { claim, text, budget })
    }

    /// Why the reader rejects it.
    pub fn reasons(&self) -> Vec<Reason> {
        let Ok(document) = Document::parse(self.text.as_bytes()) else { return Vec::new() };
        reasons(&Judge::wary(&self.claim.reader.graph, self.budget), document.root(), MAX_FINDINGS)
    }

    /// The payload with as much of the schema's own example in it as leaves the reason standing.
    pub fn lifelike(&self, reason: &Reason) -> Value {
        let mut payload = serde_json::from_str(self.text).expect("a confirmed payload is JSON");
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
        payload
    }
}

/// Copies the model's value to a place, or else as many of its parts as are acceptable.
fn graft(
    payload: &mut Value,
    at: &str,
    model: &Value,
    budget: &Budget,
    is_acceptable: &dyn Fn(&Value) -> bool,
) {
    let Some(place) = payload.pointer_mut(at).filter(|_| budget.spend(1000).is_ok()) else {
        return;
    };
    let own = std::mem::replace(place, model.clone());
    if own == *model || is_acceptable(payload) {
        return;
    }
    *payload.pointer_mut(at).expect("it was just there") = own.clone();
    match (own, model) {
        (Value::Array(own), Value::Array(model)) => {
            for (index, element) in model.iter().cycle().take(own.len()).enumerate() {
                graft(payload, &format!("{at}/{index}"), element, budget, is_acceptable);
            }
        }
        (Value::Object(own), Value::Object(model)) => {
            fn members<'v>(
                payload: &'v mut Value,
                at: &str,
            ) -> &'v mut serde_json::Map<String, Value> {
                payload.pointer_mut(at).and_then(Value::as_object_mut).expect("it was just there")
            }
            // From the last to the first, each to the front, which gives the model's order.
            for (key, member) in model.iter().rev().take_while(|_| budget.spend(1000).is_ok()) {
                let value = own.get(key).unwrap_or(member).clone();
                members(payload, at).shift_insert(0, key.clone(), value);
                if own.contains_key(key) {
                    graft(
                        payload,
                        &format!("{at}{}", pointer_to(key)),
                        member,
                        budget,
                        is_acceptable,
                    );
                } else if !is_acceptable(payload) {
                    members(payload, at).shift_remove(key);
                }
            }
        }
        _ => {}
    }
}
