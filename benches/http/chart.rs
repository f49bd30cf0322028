//! Eventry's lead over the fastest peer, as a bar chart in SVG.

use crate::report::RowResult;

const WIDTH: f64 = 760.0;
const LABELS: f64 = 230.0;
const BARS: f64 = 460.0;
const ROW: usize = 32;

pub fn draw(results: &[RowResult]) -> String {
    let bars: Vec<_> = results
        .iter()
        .filter_map(|result| {
            Some((result.row.name, result.times_fastest_peer()?, result.row.goal.times_peer?))
        })
        .collect();
    let longest = bars.iter().map(|(_, lead, goal)| lead.max(*goal)).fold(1.0, f64::max);
    let x = |factor: f64| LABELS + BARS * factor / longest;
    let height = (bars.len() + 2) * ROW;
    let mut lines = vec![
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="14">"#),
        format!(r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#),
        r#"<text x="16" y="26" font-weight="bold">Times the fastest peer's rate. The black mark is the goal.</text>"#.to_owned(),
    ];
    for (row, (name, lead, goal)) in bars.into_iter().enumerate() {
        let (y, colour) = (ROW * row + 48, if lead >= goal { "#4f46e5" } else { "#d97706" });
        let (end, mark, baseline) = (x(lead), x(goal), y + 15);
        lines.extend([
            format!(r#"<text x="16" y="{baseline}">{name}</text>"#),
            format!(r#"<path d="M{LABELS} {y}H{end:.0}v20H{LABELS}z" fill="{colour}"/>"#),
            format!(r#"<path d="M{mark:.0} {}v28" stroke="black" stroke-width="2"/>"#, y - 4),
            format!(r#"<text x="{:.0}" y="{baseline}">{lead:.1}x</text>"#, end.max(mark) + 8.0),
        ]);
    }
    lines.join("\n") + "\n</svg>\n"
}
