//! A tree as instructions for the backtracking machine.

use std::{ops::Range, sync::Arc};

use crate::json::pattern::{
    set::CharSet,
    tree::{Anchor, Direction, Repeat, Tree},
};

/// An index into the machine's registers. Group `n` keeps its start in `2n` and its end in `2n + 1`.
pub type Register = usize;

/// An instruction either fails, or goes on to the next unless it names another.
pub enum Instruction {
    Match,
    Set(Arc<CharSet>, Direction),
    /// A greedy repeat of one character, which needs no memory for each round.
    Run {
        set: Arc<CharSet>,
        min: usize,
        max: usize,
        direction: Direction,
    },
    Anchor(Anchor),
    /// Goes on, and tries `otherwise` if that fails.
    Fork {
        otherwise: usize,
    },
    Jump(usize),
    NotePosition(Register),
    Capture {
        group: usize,
        from: Register,
    },
    Forget(Range<usize>),
    Reference {
        groups: Vec<usize>,
        ignores_case: bool,
        direction: Direction,
    },
    HasMatched(usize),
    StartCount(Register),
    /// Starts a round of a repeat, or leaves it for `exit`.
    Round {
        count: Register,
        min: usize,
        max: usize,
        is_greedy: bool,
        exit: usize,
    },
    EndRound {
        count: Register,
        from: Register,
        min: usize,
        head: usize,
    },
    /// Matches the following instructions once, up to their `Match`, and goes on at `exit`.
    Atomic {
        exit: usize,
    },
    /// Matches the following instructions once, up to their `Match`, and goes on at `exit` without
    /// moving in the string.
    Look {
        must_match: bool,
        exit: usize,
    },
    Unsupported,
}

pub struct Program {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
}

impl Program {
    pub fn new(tree: &Tree) -> Self {
        let mut program = Self { instructions: Vec::new(), registers: 2 * group_count(tree) };
        program.compile(tree, Direction::Forward);
        program.add(Instruction::Match);
        program
    }

    fn compile(&mut self, tree: &Tree, direction: Direction) {
        match tree {
            Tree::Set(set) => self.add(Instruction::Set(set.clone(), direction)),
            Tree::Anchor(anchor) => self.add(Instruction::Anchor(*anchor)),
            Tree::Sequence(parts) => match direction {
                Direction::Forward => parts.iter().for_each(|part| self.compile(part, direction)),
                Direction::Backward => {
                    parts.iter().rev().for_each(|part| self.compile(part, direction));
                }
            },
            Tree::Alternatives(branches) => self.alternatives(branches, direction),
            Tree::Repeat(repeat) => self.repeat(repeat, direction),
            Tree::Look(look) => {
                let head = self.nested(&look.body, look.direction);
                let (must_match, exit) = (look.must_match, self.instructions.len());
                self.instructions[head] = Instruction::Look { must_match, exit };
            }
            Tree::Atomic(body) => {
                let head = self.nested(body, direction);
                self.instructions[head] = Instruction::Atomic { exit: self.instructions.len() };
            }
            Tree::Group(group, body) => {
                let from = self.register();
                self.add(Instruction::NotePosition(from));
                self.compile(body, direction);
                self.add(Instruction::Capture { group: *group, from });
            }
            Tree::Reference { groups, ignores_case } => {
                let (groups, ignores_case) = (groups.clone(), *ignores_case);
                self.add(Instruction::Reference { groups, ignores_case, direction });
            }
            Tree::HasMatched(group) => self.add(Instruction::HasMatched(*group)),
            Tree::Unsupported => self.add(Instruction::Unsupported),
        }
    }

    fn alternatives(&mut self, branches: &[Tree], direction: Direction) {
        let (last, others) = branches.split_last().expect("there are several alternatives");
        let mut jumps = Vec::new();
        for branch in others {
            let fork = self.reserve();
            self.compile(branch, direction);
            jumps.push(self.reserve());
            self.instructions[fork] = Instruction::Fork { otherwise: self.instructions.len() };
        }
        self.compile(last, direction);
        for jump in jumps {
            self.instructions[jump] = Instruction::Jump(self.instructions.len());
        }
    }

    fn repeat(&mut self, repeat: &Repeat, direction: Direction) {
        let (min, max) = (repeat.min as usize, repeat.max.map_or(usize::MAX, |max| max as usize));
        if let (Tree::Set(set), true) = (&repeat.body, repeat.is_greedy) {
            return self.add(Instruction::Run { set: set.clone(), min, max, direction });
        }
        let (count, from) = (self.register(), self.register());
        self.add(Instruction::StartCount(count));
        let head = self.reserve();
        self.add(Instruction::NotePosition(from));
        if !repeat.groups.is_empty() {
            self.add(Instruction::Forget(repeat.groups.clone()));
        }
        self.compile(&repeat.body, direction);
        self.add(Instruction::EndRound { count, from, min, head });
        let (is_greedy, exit) = (repeat.is_greedy, self.instructions.len());
        self.instructions[head] = Instruction::Round { count, min, max, is_greedy, exit };
    }

    /// Compiles a body that is matched by itself, after a place for the instruction that does so.
    fn nested(&mut self, body: &Tree, direction: Direction) -> usize {
        let head = self.reserve();
        self.compile(body, direction);
        self.add(Instruction::Match);
        head
    }

    fn reserve(&mut self) -> usize {
        self.add(Instruction::Unsupported);
        self.instructions.len() - 1
    }

    fn register(&mut self) -> Register {
        self.registers += 1;
        self.registers - 1
    }

    fn add(&mut self, instruction: Instruction) {
        self.instructions.push(instruction);
    }
}

/// One more than the highest group that the tree has or names.
fn group_count(tree: &Tree) -> usize {
    match tree {
        Tree::Sequence(parts) | Tree::Alternatives(parts) => {
            parts.iter().map(group_count).max().unwrap_or(0)
        }
        Tree::Repeat(repeat) => group_count(&repeat.body).max(repeat.groups.end),
        Tree::Look(look) => group_count(&look.body),
        Tree::Atomic(body) => group_count(body),
        Tree::Group(group, body) => group_count(body).max(group + 1),
        Tree::Reference { groups, .. } => groups.iter().max().map_or(0, |group| group + 1),
        Tree::HasMatched(group) => group + 1,
        Tree::Set(_) | Tree::Anchor(_) | Tree::Unsupported => 0,
    }
}
