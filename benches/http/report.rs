//! The results, as a Markdown table that can go into the docs as it is.

use crate::rows::Row;
use crate::target::Role;
use crate::wrk::Measurement;

/// The median run of each that did a row's work.
pub struct Outcome {
    pub row: Row,
    pub runs: Vec<(Role, Measurement)>,
    /// What a node held afterwards.
    pub mebibytes: u64,
}

impl Outcome {
    /// Items a second, and the p99 latency. A validating peer takes one item a request.
    fn speed(&self, role: Role) -> Option<(f64, f64)> {
        let (_, run) = self.runs.iter().find(|(own, _)| *own == role)?;
        let items = if role == Role::Validator { 1 } else { self.row.items };
        Some((run.rate * items as f64, run.p99_ms))
    }

    fn ratio(&self, rival: Role) -> Option<f64> {
        Some(self.speed(Role::Eventry)?.0 / self.speed(rival)?.0)
    }

    pub fn times_fastest_peer(&self) -> Option<f64> {
        [Role::Registry, Role::Validator].into_iter().flat_map(|it| self.ratio(it)).reduce(f64::min)
    }

    pub fn print(&self) {
        let speed = |role| self.speed(role).map(|(rate, p99)| format!("{rate:.0} ({p99:.1} ms)"));
        let goal = self.row.goal;
        let cells = [
            Some(self.row.title()),
            speed(Role::Eventry),
            Some(self.mebibytes.to_string()),
            speed(Role::Floor),
            against(self.ratio(Role::Floor), goal.of_floor, |it| format!("{:.0}%", it * 100.0)),
            speed(Role::Registry),
            speed(Role::Validator),
            against(self.times_fastest_peer(), goal.times_peer, |it| format!("{it:.1}x")),
        ];
        println!("| {} |", cells.map(Option::unwrap_or_default).join(" | "));
    }
}

fn against(ratio: Option<f64>, goal: Option<f64>, show: fn(f64) -> String) -> Option<String> {
    Some(match (ratio?, goal) {
        (ratio, None) => show(ratio),
        (ratio, Some(goal)) if ratio >= goal => format!("{} (goal {})", show(ratio), show(goal)),
        (ratio, Some(goal)) => format!("{} (**misses** {})", show(ratio), show(goal)),
    })
}

pub fn print_heading(seconds: u32) {
    println!("Rates a second, with p99 latency, in runs of {seconds} s.\n");
    println!("| Work | Eventry | MiB | Floor | Ratio | Registry | Validator | Ratio |");
    println!("|---|---:|---:|---:|---:|---:|---:|---:|");
}
