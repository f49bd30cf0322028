use std::hash::{BuildHasher, RandomState};

use tokio::sync::{Mutex, MutexGuard};

/// Writes that lost a race go one at a time, or each winner would outdate all the others again.
#[derive(Default)]
pub(super) struct Turns {
    hasher: RandomState,
    locks: [Mutex<()>; 32],
}

impl Turns {
    pub async fn take(&self, target: &str) -> MutexGuard<'_, ()> {
        self.locks[self.hasher.hash_one(target) as usize % self.locks.len()].lock().await
    }
}
