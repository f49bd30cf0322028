//! Keeps recursion within the stack, on a thread that the caller has made.
//!
//! Ordinary work runs where it is called. Work that may go deep moves to a large stack, which is
//! mapped for the time of that work, and of which only the part in use takes memory.

use std::cell::Cell;

/// A stack that holds any work within the limits. Parsing and validating make one when they need
/// it. A thread that renders, compares or describes schemas must have one of its own.
pub const STACK_BYTES: usize = 64 << 20;

/// A large stack counts as one until this much of it is used, so nested work stays on it.
const LARGE_STACK_SLACK: usize = 4 << 20;

/// Holds any recursion that a limit ends after about 128 calls, such as a walk over one JSON value,
/// with the frames of a debug build.
const RESERVE_BYTES: usize = 512 << 10;

/// Runs work on a large stack. Making one takes some microseconds, unless the thread has one.
pub fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES - LARGE_STACK_SLACK, STACK_BYTES, work)
}

/// Runs work that recurses only once for each level of a payload.
pub(crate) fn with_reserve<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RESERVE_BYTES, STACK_BYTES, work)
}

/// Tells a deep recursion when only the reserve is left, so that it can start again on a large stack.
///
/// Growing the stack at that point would be simpler, but a payload could put a long array just
/// there, and have a stack made for each item.
pub(crate) struct StackGuard {
    start: usize,
    room: usize,
    ran_low: Cell<bool>,
}

impl StackGuard {
    pub fn new() -> Self {
        let room = stacker::remaining_stack().unwrap_or(0).saturating_sub(RESERVE_BYTES);
        Self { start: stack_position(), room, ran_low: Cell::new(false) }
    }

    /// Whether the caller may go a level deeper. A refusal is remembered.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        let has_room = self.start.abs_diff(stack_position()) < self.room;
        if !has_room {
            self.ran_low.set(true);
        }
        has_room
    }

    pub fn ran_low(&self) -> bool {
        self.ran_low.get()
    }

    /// Takes over the refusal of a guard that watched a part of the same work.
    pub fn merge(&self, inner: &Self) {
        self.ran_low.set(self.ran_low() || inner.ran_low());
    }
}

#[inline(always)]
fn stack_position() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}
