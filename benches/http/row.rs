//! One line of the benchmark's table: a kind of request, who serves it, and the goal for it.

use crate::call::Call;
use crate::contender::Contender;
use crate::deployment::Deployment;
use crate::generated::GeneratedSchema;
use crate::sample::Sample;

#[derive(Clone, Copy)]
pub struct Row {
    pub name: &'static str,
    pub call: fn(&Sample) -> Call,
    /// The schema that the row works on, if it is not the seed's.
    pub generated: Option<GeneratedSchema>,
    /// How many numbered subjects the row needs, each with a schema of its own.
    pub subjects: usize,
    pub deployment: Deployment,
    pub goal: Goal,
    /// The servers that Eventry is compared with.
    pub compared_with: &'static [Contender],
    pub connections: usize,
    pub rounds: usize,
    /// How many items, such as events, one request counts for in the rate.
    pub items: usize,
}

/// The rate to reach, as ratios to the floor's and to the fastest peer's.
#[derive(Clone, Copy, Default)]
pub struct Goal {
    pub of_floor: Option<f64>,
    pub times_peer: Option<f64>,
}

impl Row {
    pub fn new(name: &'static str, call: fn(&Sample) -> Call) -> Self {
        let (generated, deployment, goal) = (None, Deployment::Default, Goal::default());
        Self {
            name,
            call,
            generated,
            subjects: 0,
            deployment,
            goal,
            compared_with: &[],
            connections: 64,
            rounds: 1,
            items: 1,
        }
    }

    pub fn compared_with(self, others: &'static [Contender]) -> Self {
        Self { compared_with: others, rounds: 3, ..self }
    }

    pub fn of_floor(self, share: f64) -> Self {
        Self { goal: Goal { of_floor: Some(share), ..self.goal }, ..self }
    }

    pub fn times_peer(self, factor: f64) -> Self {
        Self { goal: Goal { times_peer: Some(factor), ..self.goal }, ..self }
    }

    pub fn connections(self, connections: usize) -> Self {
        Self { connections, ..self }
    }

    pub fn title(&self) -> String {
        match self.generated {
            Some(generated) => format!("{}: {generated}", self.name),
            None => format!("{}{}", self.name, self.deployment),
        }
    }
}
