//! The results, as a Markdown table that can go into the docs as it is.

use crate::rows::Row;
use crate::target::Role;
use crate::wrk::Measurement;

pub fn print_heading(seconds: u32) {
    println!("Rates a second, with p99 latency: the median of three runs of {seconds} s,");
    println!("or one run for the rows that name a format.\n");
    print_line(["Work", "Eventry", "Floor", "Ratio", "Peer", "Ratio", "Goal"]);
    print_line(["---", "---:", "---:", "---:", "---:", "---:", "---"]);
}

pub fn print_row(row: &Row, results: &[(Role, Measurement)]) {
    let of = |wanted| results.iter().find(|(role, _)| *role == wanted).map(|(_, result)| result);
    let ratio = |rival| Some(of(Role::Eventry)?.rate / of(rival)?.rate);
    let speed = |role| {
        of(role).map(|run| format!("{:.0} ({:.1} ms)", run.rate * row.items as f64, run.p99_ms))
    };
    print_line([
        &row.title(),
        &speed(Role::Eventry).unwrap_or_default(),
        &speed(Role::Floor).unwrap_or_default(),
        &ratio(Role::Floor).map(|ratio| format!("{:.0}%", ratio * 100.0)).unwrap_or_default(),
        &speed(Role::Peer).unwrap_or_default(),
        &ratio(Role::Peer).map(|ratio| format!("{ratio:.1}x")).unwrap_or_default(),
        row.goal,
    ]);
}

fn print_line([work, ours, floor, to_floor, peer, to_peer, goal]: [&str; 7]) {
    let rivals = format!("{floor:>18} | {to_floor:>5} | {peer:>16} | {to_peer:>6}");
    println!("| {work:35} | {ours:>18} | {rivals} | {goal:27} |");
}
