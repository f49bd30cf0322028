//! Keeps a counted repeat from multiplying the states that are live at once.
//!
//! `(\S+\s*){1,500}` can be in any of its rounds after a few words. But from the same place in its
//! body, a round with more rounds left matches all that a later one does, so only that one is kept.

/// How many of the repeats around a state are looked at: the innermost ones, and the outermost.
const LEVELS: usize = 3;

/// A place in the body of a repeat, and how strong one round is there. Place 0 is no place.
#[derive(Clone, Copy, Default)]
struct Rank {
    place: u16,
    strength: u16,
}

/// The ranks of an automaton's states.
#[derive(Default)]
pub struct Ranks {
    by_state: Vec<[Rank; LEVELS]>,
    places: usize,
}

/// The states of one round of a repeat, which are numbered in a row.
#[derive(Clone, Copy)]
pub struct Round {
    pub first_state: usize,
    pub states: usize,
}

impl Ranks {
    /// Takes rounds of one repeat, of which each matches all that those before it do.
    pub fn add(&mut self, rounds: &[Round]) {
        // The round that was compiled first also holds the states of the look-arounds in the body.
        let size = rounds.iter().map(|round| round.states).min().unwrap_or(0);
        let alike = || rounds.iter().filter(|round| round.states == size);
        if alike().count() < 2 || self.places + size > usize::from(u16::MAX) {
            return;
        }
        for (round, strength) in alike().zip(0..=u16::MAX) {
            let end = round.first_state + size;
            self.by_state.resize(self.by_state.len().max(end), Default::default());
            for (offset, ranks) in self.by_state[round.first_state..end].iter_mut().enumerate() {
                let level = ranks.iter().position(|rank| rank.place == 0).unwrap_or(LEVELS - 1);
                ranks[level] = Rank { place: (self.places + 1 + offset) as u16, strength };
            }
        }
        self.places += size;
    }

    pub fn shrink_to_fit(&mut self) {
        self.by_state.shrink_to_fit();
    }

    /// The bits of memory that [`Self::strongest`] clears.
    pub fn bits(&self) -> usize {
        self.places * u16::BITS as usize
    }

    /// What comparing the rounds adds to the steps for so many states.
    #[inline]
    pub fn steps(&self, states: usize) -> usize {
        if self.places == 0 { 0 } else { states / 2 }
    }

    pub fn strongest(&self) -> StrongestRounds<'_> {
        let places = if self.places == 0 { 0 } else { self.places + 1 };
        StrongestRounds { ranks: &self.by_state, by_place: vec![0; places] }
    }
}

/// For one position in a string, the strongest round that has come to each place.
pub struct StrongestRounds<'r> {
    ranks: &'r [[Rank; LEVELS]],
    by_place: Vec<u16>,
}

impl StrongestRounds<'_> {
    /// Notes that a state is live, and says whether no stronger round makes it needless.
    #[inline]
    pub fn admit(&mut self, state: u32) -> bool {
        let mut is_needed = true;
        for rank in self.ranks.get(state as usize).into_iter().flatten() {
            if rank.place == 0 {
                break;
            }
            let strongest = &mut self.by_place[usize::from(rank.place)];
            is_needed &= rank.strength >= *strongest;
            *strongest = rank.strength.max(*strongest);
        }
        is_needed
    }

    #[inline]
    pub fn forget(&mut self, state: u32) {
        for rank in self.ranks.get(state as usize).into_iter().flatten() {
            self.by_place[usize::from(rank.place)] = 0;
        }
    }
}
