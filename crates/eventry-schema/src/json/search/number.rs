//! Builds a number that meets a state's facts: near its bounds, on the grid of its divisors.
//!
//! Everything is counted in whole units of one decimal place, so nothing is rounded, and finding no
//! number proves that there is none.

use std::collections::HashSet;

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Found, Search, SearchResult, state::SearchState};
use crate::json::{
    budget::{Budget, Exhausted},
    graph::{Assertion, Types},
    number::{Decimal, NumericLimit, Relation, is_rounded},
};

/// Halves, quarters and hundredths make better examples than finer fractions.
const PLAIN_FRACTIONS: [u32; 4] = [2, 4, 100, 1000];
const MIN_PLACES: u32 = 3;
/// A double keeps so many digits.
const KEPT_DIGITS: usize = 15;

impl<'g> Search<'g> {
    pub(super) fn number(&mut self, state: &SearchState<'g>) -> SearchResult {
        let violated = state.violated_assertions().filter_map(Assertion::limit);
        let passed = state.assertions().filter_map(Assertion::limit);
        let limits: Vec<_> =
            violated.map(|limit| (limit, false)).chain(passed.map(|limit| (limit, true))).collect();
        let excluded: Vec<_> =
            state.excluded_values().filter_map(|value| Decimal::of(&value)).collect();
        self.budget.spend(limits.len() + excluded.len())?;

        let numbers = Numbers::new(state.kind, &limits, &excluded, self.budget)?;
        for grid in numbers.grids() {
            if let Some(units) = numbers.nearest_on(&grid, self.budget)? {
                // Only a number past the range of a double does not fit.
                let found = self.first_fit(state, numbers.spellings(&units))?;
                return Ok(found.unwrap_or(Found::Unknown));
            }
        }
        Ok(Found::Nothing)
    }
}

/// The numbers that fit, in units that are finer than any number in the facts. So between any two
/// of those there is one that nothing excludes, and "above" is "at least one unit more".
#[derive(Default)]
struct Numbers {
    places: u32,
    least: Option<BigInt>,
    most: Option<BigInt>,
    /// The first bound, near which an example is sought.
    anchor: Option<BigInt>,
    multiple_of: Option<BigInt>,
    no_multiple_of: Vec<BigInt>,
    excluded: HashSet<BigInt>,
}

impl Numbers {
    /// Each limit comes with whether the number passes it or fails it.
    fn new(
        kind: Types,
        limits: &[(&NumericLimit, bool)],
        excluded: &[Decimal],
        budget: &Budget,
    ) -> Result<Self, Exhausted> {
        let all = limits.iter().map(|(limit, _)| &limit.number).chain(excluded);
        let places = all.map(|number| number.places() + 1).fold(MIN_PLACES, u32::max);
        let excluded = excluded.iter().map(|number| number.to_units(places)).collect();
        let mut numbers = Self { places, excluded, ..Self::default() };
        numbers.add_divisor(numbers.one(), kind == Types::INTEGER, budget)?;
        for &(limit, passes) in limits {
            let units = limit.number.to_units(places);
            let (is_lower, is_exclusive) = match limit.relation {
                Relation::AtLeast => (true, false),
                Relation::Above => (true, true),
                Relation::AtMost => (false, false),
                Relation::Below => (false, true),
                Relation::MultipleOf => {
                    numbers.add_divisor(units, passes, budget)?;
                    continue;
                }
            };
            numbers.anchor.get_or_insert_with(|| units.clone());
            // To fail a bound is to pass its opposite.
            let gap = u8::from(is_exclusive == passes);
            if is_lower == passes {
                numbers.least = numbers.least.take().max(Some(units + gap));
            } else {
                numbers.most = numbers.most.take().into_iter().chain([units - gap]).min();
            }
        }
        Ok(numbers)
    }

    fn add_divisor(
        &mut self,
        units: BigInt,
        divides: bool,
        budget: &Budget,
    ) -> Result<(), Exhausted> {
        match &mut self.multiple_of {
            _ if !divides => self.no_multiple_of.push(units),
            Some(common) => {
                // A common multiple grows with each divisor, and its cost with the square.
                budget.spend(((common.bits() + units.bits()) as usize / 64).pow(2))?;
                *common = common.lcm(&units);
            }
            none => *none = Some(units),
        }
        Ok(())
    }

    fn one(&self) -> BigInt {
        BigInt::from(10).pow(self.places)
    }

    /// The spacings to try, the coarsest first. If any number fits, one on the last grid does.
    fn grids(&self) -> Vec<BigInt> {
        let fractions = || {
            let plain = PLAIN_FRACTIONS.iter().map(|parts| self.one() / parts);
            plain.chain([10, 1].map(BigInt::from)).collect()
        };
        let mut grids = self.multiple_of.clone().map_or_else(fractions, |grid| vec![grid]);
        grids.retain(|grid| self.is_no_barred_multiple(grid));
        grids
    }

    /// Walks outwards from the anchor, until a number fits or both bounds are passed.
    fn nearest_on(&self, grid: &BigInt, budget: &Budget) -> Result<Option<BigInt>, Exhausted> {
        // 1 makes a better example than 0.
        let anchor = self.anchor.iter().find(|anchor| **anchor != BigInt::ZERO).unwrap_or(grid);
        let anchor = self.least.iter().fold(anchor, Ord::max);
        let anchor = self.most.iter().fold(anchor, Ord::min);
        let mut below = anchor.div_floor(grid) * grid;
        let mut above = &below + grid;
        while self.is_within(&below) || self.is_within(&above) {
            budget
                .spend((1 + self.no_multiple_of.len() / 4) * (1 + above.bits() as usize / 256))?;
            if let Some(units) = [&below, &above].into_iter().find(|units| self.contains(units)) {
                return Ok(Some(units.clone()));
            }
            below -= grid;
            above += grid;
        }
        Ok(None)
    }

    /// The number as JSON. If a double would round it, shorter ones that fit as well come first.
    fn spellings(&self, units: &BigInt) -> Vec<String> {
        let written = |units: &BigInt| Decimal::from_units(units, self.places).to_string();
        let exact = written(units);
        if !is_rounded(&exact) {
            return vec![exact];
        }
        let dropped = units.magnitude().to_string().len().saturating_sub(KEPT_DIGITS);
        let step = BigInt::from(10).pow(dropped as u32);
        let below = units.div_floor(&step) * &step;
        let shorter = [&below + step, below];
        shorter.iter().filter(|units| self.contains(units)).map(written).chain([exact]).collect()
    }

    fn contains(&self, units: &BigInt) -> bool {
        self.is_within(units)
            && self.multiple_of.iter().all(|divisor| units.is_multiple_of(divisor))
            && self.is_no_barred_multiple(units)
            && !self.excluded.contains(units)
    }

    fn is_within(&self, units: &BigInt) -> bool {
        self.least.iter().all(|least| least <= units) && self.most.iter().all(|most| units <= most)
    }

    fn is_no_barred_multiple(&self, units: &BigInt) -> bool {
        !self.no_multiple_of.iter().any(|divisor| units.is_multiple_of(divisor))
    }
}
