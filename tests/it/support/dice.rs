//! Random choices that are the same on every run.

use std::env;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

pub struct Dice(TestRunner);

impl Dice {
    /// `TEST_SEED` picks another sequence.
    pub fn seeded() -> Self {
        let seed: u64 = env::var("TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        Self(TestRunner::new_with_rng(Config::default(), rng))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.0).unwrap().current()
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
