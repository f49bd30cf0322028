//! Matching by trial, in the order that ECMA-262 prescribes. It can take exponential time, so it
//! serves only where nothing else does: for back-references, atomic groups and very large repeats.

mod program;

use self::program::{Instruction, Program, Register};
use super::{
    set::same_letter,
    tree::{Direction, Tree},
};
use crate::budget::{Budget, Exhausted};

const UNSET: usize = usize::MAX;
/// About 20 MB, which a repeated group fills in some 100,000 rounds.
const MAX_FRAMES: usize = 1 << 19;
const STEPS_PER_SEARCH: usize = 8;
const STEPS_PER_FOLDED_LETTER: usize = 16;

pub struct Backtracker {
    program: Program,
    is_anchored: bool,
}

impl Backtracker {
    pub fn new(tree: &Tree) -> Self {
        Self { program: Program::new(tree), is_anchored: tree.is_anchored(Direction::Forward) }
    }

    pub fn weight(&self) -> usize {
        size_of_val(&self.program.instructions[..])
    }

    pub fn test(&self, string: &str, budget: &Budget) -> Result<bool, Exhausted> {
        let Program { instructions, registers } = &self.program;
        budget.spend(STEPS_PER_SEARCH + registers / 8)?;
        let (registers, stack) = (vec![UNSET; *registers], Vec::new());
        let mut machine = Machine { instructions, string, budget, registers, stack };
        let starts = string.char_indices().map(|(at, _)| at).chain([string.len()]);
        for start in starts.take(if self.is_anchored { 1 } else { usize::MAX }) {
            if machine.run(0, start)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// What to do when a later instruction fails.
enum Frame {
    Resume(Thread),
    /// Resumes with one character fewer of a `Run`, which may shrink as far as `least`.
    Shorten {
        thread: Thread,
        least: usize,
        direction: Direction,
    },
    Restore(Register, usize),
}

/// An instruction's index, and a position in the string.
type Thread = (usize, usize);

struct Machine<'a> {
    instructions: &'a [Instruction],
    string: &'a str,
    budget: &'a Budget,
    registers: Vec<usize>,
    stack: Vec<Frame>,
}

impl Machine<'_> {
    /// Where the first match from an instruction and a position ends.
    fn run(&mut self, mut index: usize, mut at: usize) -> Result<Option<usize>, Exhausted> {
        let base = self.stack.len();
        loop {
            self.budget.spend(1)?;
            if self.stack.len() > MAX_FRAMES {
                return Err(Exhausted);
            }
            if let Instruction::Match = self.instructions[index] {
                // No other way is tried, but the caller may yet have to undo this one's captures.
                self.budget.spend(self.stack.len() - base)?;
                let is_choice = |frame: &mut Frame| !matches!(frame, Frame::Restore(..));
                self.stack.extract_if(base.., is_choice).for_each(drop);
                return Ok(Some(at));
            }
            match self.execute(index, at)?.or_else(|| self.backtrack(base)) {
                Some(thread) => (index, at) = thread,
                None => return Ok(None),
            }
        }
    }

    /// Where to go on after one instruction, unless it fails.
    #[inline]
    fn execute(&mut self, index: usize, at: usize) -> Result<Option<Thread>, Exhausted> {
        let (string, next) = (self.string, index + 1);
        let onward = Some((next, at));
        Ok(match self.instructions[index] {
            Instruction::Match | Instruction::Unsupported => return Err(Exhausted),
            Instruction::Set(ref set, direction) => {
                let step = direction.step(string, at).filter(|step| set.contains(step.0));
                step.map(|(_, beyond)| (next, beyond))
            }
            Instruction::Run { ref set, min, max, direction } => {
                let (mut count, mut least, mut end) = (0, at, at);
                while count < max
                    && let Some((character, beyond)) = direction.step(string, end)
                    && set.contains(character)
                {
                    self.budget.spend(1)?;
                    (count, end) = (count + 1, beyond);
                    least = if count == min { end } else { least };
                }
                if count > min {
                    self.stack.push(Frame::Shorten { thread: (next, end), least, direction });
                }
                (count >= min).then_some((next, end))
            }
            Instruction::Anchor(anchor) => onward.filter(|_| anchor.holds(string, at)),
            Instruction::Fork { otherwise } => {
                self.stack.push(Frame::Resume((otherwise, at)));
                onward
            }
            Instruction::Jump(to) => Some((to, at)),
            Instruction::NotePosition(register) => {
                self.set(register, at);
                onward
            }
            Instruction::Capture { group, from } => {
                let from = self.registers[from];
                self.set(2 * group, from.min(at));
                self.set(2 * group + 1, from.max(at));
                onward
            }
            Instruction::Forget(ref groups) => {
                self.budget.spend(groups.len())?;
                groups.clone().for_each(|group| self.set(2 * group, UNSET));
                onward
            }
            Instruction::Reference { ref groups, ignores_case, direction } => {
                self.budget.spend(groups.len())?;
                let text = groups.iter().find_map(|group| self.captured(*group)).unwrap_or("");
                self.repeated(text, at, ignores_case, direction)?.map(|end| (next, end))
            }
            Instruction::HasMatched(group) => onward.filter(|_| self.captured(group).is_some()),
            Instruction::StartCount(count) => {
                self.set(count, 0);
                onward
            }
            Instruction::Round { count, min, max, is_greedy, exit } => {
                match self.registers[count] {
                    done if done < min => onward,
                    done if done == max => Some((exit, at)),
                    _ => {
                        let (first, second) = if is_greedy { (next, exit) } else { (exit, next) };
                        self.stack.push(Frame::Resume((second, at)));
                        Some((first, at))
                    }
                }
            }
            Instruction::EndRound { count, from, min, head } => {
                let done = self.registers[count];
                self.set(count, done + 1);
                // A round that is not required must match something.
                (done < min || self.registers[from] != at).then_some((head, at))
            }
            Instruction::Atomic { exit } => self.run(next, at)?.map(|end| (exit, end)),
            Instruction::Look { must_match, exit } => {
                (self.run(next, at)?.is_some() == must_match).then_some((exit, at))
            }
        })
    }

    /// Undoes all since the last choice above `base`, and gives its next way.
    fn backtrack(&mut self, base: usize) -> Option<Thread> {
        while self.stack.len() > base {
            match self.stack.pop()? {
                Frame::Restore(register, value) => self.registers[register] = value,
                Frame::Resume(thread) => return Some(thread),
                Frame::Shorten { thread: (index, end), least, direction } => {
                    let thread = (index, direction.reversed().step(self.string, end)?.1);
                    if thread.1 != least {
                        self.stack.push(Frame::Shorten { thread, least, direction });
                    }
                    return Some(thread);
                }
            }
        }
        None
    }

    fn set(&mut self, register: Register, value: usize) {
        let before = std::mem::replace(&mut self.registers[register], value);
        self.stack.push(Frame::Restore(register, before));
    }

    fn captured(&self, group: usize) -> Option<&str> {
        self.string.get(self.registers[2 * group]..self.registers[2 * group + 1])
    }

    /// Where the text ends, if the string has it once more at a position.
    fn repeated(
        &self,
        text: &str,
        mut at: usize,
        ignores_case: bool,
        direction: Direction,
    ) -> Result<Option<usize>, Exhausted> {
        let mut read = if direction == Direction::Forward { 0 } else { text.len() };
        while let Some((wanted, further)) = direction.step(text, read) {
            let Some((found, beyond)) = direction.step(self.string, at) else { return Ok(None) };
            let must_fold = ignores_case && found != wanted;
            self.budget.spend(if must_fold { STEPS_PER_FOLDED_LETTER } else { 1 })?;
            if found != wanted && !(must_fold && same_letter(found, wanted)) {
                return Ok(None);
            }
            (read, at) = (further, beyond);
        }
        Ok(Some(at))
    }
}
