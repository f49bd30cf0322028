//! The results, as a Markdown table that can go into the docs as it is.

use crate::contender::Contender;
use crate::row::Row;
use crate::wrk::Measurement;

/// The median run of each server that took part in a row.
pub struct RowResult {
    pub row: Row,
    pub runs: Vec<(Contender, Measurement)>,
    /// The resident memory of an Eventry node after the row.
    pub mebibytes: u64,
}

impl RowResult {
    /// Items a second, and the p99 latency. A validating peer takes one item a request.
    fn speed(&self, contender: Contender) -> Option<(f64, f64)> {
        let (_, run) = self.runs.iter().find(|(server, _)| *server == contender)?;
        let items = if contender == Contender::Validator { 1 } else { self.row.items };
        Some((run.rate * items as f64, run.p99_ms))
    }

    fn ratio(&self, other: Contender) -> Option<f64> {
        Some(self.speed(Contender::Eventry)?.0 / self.speed(other)?.0)
    }

    pub fn times_fastest_peer(&self) -> Option<f64> {
        [Contender::Registry, Contender::Validator]
            .into_iter()
            .flat_map(|peer| self.ratio(peer))
            .reduce(f64::min)
    }

    pub fn print(&self) {
        let speed =
            |contender| self.speed(contender).map(|(rate, p99)| format!("{rate:.0} ({p99:.1} ms)"));
        let goal = self.row.goal;
        let cells = [
            Some(self.row.title()),
            speed(Contender::Eventry),
            Some(self.mebibytes.to_string()),
            speed(Contender::Floor),
            against(self.ratio(Contender::Floor), goal.of_floor, |share| {
                format!("{:.0}%", share * 100.0)
            }),
            speed(Contender::Registry),
            speed(Contender::Validator),
            against(self.times_fastest_peer(), goal.times_peer, |factor| format!("{factor:.1}x")),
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
