//! Building a number from a state's facts: near its bounds, on the grid of its divisors.

use serde_json::{Value, json};

use super::{Found, Outcome, Search, canonical, state::State};
use crate::schema::json::graph::{Assertion, Keyword, Types};

/// Numbers are counted in billionths, which keeps every 64-bit integer and every price exact.
const ONE: i128 = 1_000_000_000;
const FRACTIONS: [i128; 5] = [ONE / 2, ONE / 4, ONE / 100, ONE / 1000, 1];
const STEPS_FOR_THE_LIBRARY: usize = 60;

impl<'g> Search<'g> {
    pub(super) fn number(&mut self, state: &State<'g>) -> Outcome {
        let is_numeric = |it: &&Assertion| it.keyword.applies_to() == Types::NUMBER;
        let passed: Vec<_> = state.assertions().filter(is_numeric).collect();
        let broken: Vec<_> = state.broken_assertions().filter(is_numeric).collect();
        let excluded: Vec<_> = state.excluded_values().collect();
        self.budget.spend(excluded.len() / 4)?;

        if has_crossed_bounds(&passed, &broken) {
            return Ok(Found::Nothing);
        }

        let is_bound = |it: &&&Assertion| it.keyword != Keyword::MultipleOf;
        let bounds: Vec<_> =
            broken.iter().chain(&passed).filter(is_bound).map(|it| &it.value).collect();
        let anchors: Vec<_> = bounds.iter().filter_map(|it| fixed(it)).chain([0]).collect();
        let grids = grids(state.kind, &passed);
        if let Some(found) = self.first_fit(state, near(&anchors, &grids[..1], 1))? {
            return Ok(found);
        }

        self.budget.spend(STEPS_FOR_THE_LIBRARY * (1 + broken.len()) + excluded.len() * 2)?;
        let mut parts = Vec::from_iter(passed.iter().map(|it| it.to_json()));
        parts.extend(broken.iter().map(|it| json!({"not": it.to_json()})));
        parts.extend((!excluded.is_empty()).then(|| json!({"not": {"enum": excluded}})));
        parts.push(match state.kind {
            Types::INTEGER => json!({"type": "integer"}),
            _ => json!({"type": "number", "not": {"type": "integer"}}),
        });
        if canonical::is_empty(&json!({ "allOf": parts })) {
            return Ok(Found::Nothing);
        }

        let gaps: Vec<_> = excluded.iter().rev().filter_map(|it| fixed(it)).collect();
        let candidates =
            near(&anchors, &grids, 16).chain(between(&bounds)).chain(near(&gaps, &grids[..1], 1));
        Ok(self.first_fit(state, candidates)?.unwrap_or(Found::Unknown))
    }
}

/// Whether a lower bound lies plainly above an upper one. A broken bound is one of the other kind.
fn has_crossed_bounds(passed: &[&Assertion], broken: &[&Assertion]) -> bool {
    let bounds = |list: &[&Assertion], keywords: [Keyword; 2]| -> Vec<f64> {
        list.iter()
            .filter(|it| keywords.contains(&it.keyword))
            .filter_map(|it| it.value.as_f64())
            .collect()
    };
    let (least, most) = (
        [Keyword::Minimum, Keyword::ExclusiveMinimum],
        [Keyword::Maximum, Keyword::ExclusiveMaximum],
    );
    let upper = [bounds(passed, most), bounds(broken, least)].concat();
    [bounds(passed, least), bounds(broken, most)]
        .concat()
        .iter()
        .any(|low| upper.iter().any(|high| low > high))
}

/// The spacings at which numbers of this kind lie, the coarsest first.
fn grids(kind: Types, passed: &[&Assertion]) -> Vec<i128> {
    let divisors = passed.iter().filter(|it| it.keyword == Keyword::MultipleOf);
    let divisors = divisors.filter_map(|it| fixed(&it.value)).filter(|divisor| *divisor > 0);
    let common = divisors.chain((kind == Types::INTEGER).then_some(ONE)).reduce(|a, b| {
        let (mut x, mut y) = (a, b);
        while y != 0 {
            (x, y) = (y, x % y);
        }
        (a / x).saturating_mul(b)
    });
    common.map_or(FRACTIONS.into(), |grid| vec![grid])
}

/// The points of each grid within `reach` of each anchor, nearest first.
fn near(anchors: &[i128], grids: &[i128], reach: i128) -> impl Iterator<Item = String> {
    let around = move |anchor: i128, grid: i128| {
        // 1 makes a better example than 0.
        let first = if anchor == 0 { [1, 0] } else { [0, 1] };
        let offsets = first.into_iter().chain((1..=reach).flat_map(|it| [-it, it + 1]));
        offsets.filter_map(move |it| anchor.div_euclid(grid).checked_add(it)?.checked_mul(grid))
    };
    grids
        .iter()
        .flat_map(move |grid| anchors.iter().flat_map(move |at| around(*at, *grid)))
        .map(written)
}

/// For bounds that are too large or too fine to count in billionths.
fn between(bounds: &[&Value]) -> impl Iterator<Item = String> {
    let bounds: Vec<_> = bounds.iter().filter_map(|bound| bound.as_f64()).chain([0.0]).collect();
    let pairs = bounds.iter().flat_map(|a| bounds.iter().map(move |b| a.midpoint(*b)));
    let beyond = bounds.iter().flat_map(|it| [it * 2.0, it.next_up(), it.next_down()]);
    Vec::from_iter(pairs.chain(beyond).map(|it| Value::from(it).to_string())).into_iter()
}

fn fixed(number: &Value) -> Option<i128> {
    let number = number.as_number()?;
    let fraction =
        || number.as_f64().filter(|it| it.abs() < 1e20).map(|it| (it * ONE as f64).round() as i128);
    number.as_i128().map(|whole| whole * ONE).or_else(fraction)
}

fn written(fixed: i128) -> String {
    let (sign, size) = (if fixed < 0 { "-" } else { "" }, fixed.unsigned_abs());
    let text = format!("{sign}{}.{:09}", size / ONE as u128, size % ONE as u128);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
