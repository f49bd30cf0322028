use std::thread::available_parallelism;

use tokio::sync::Semaphore;

use super::NodeError;

/// Runs slow work off the async threads, one piece a core, with a bounded queue.
pub(super) struct Pool {
    running: Semaphore,
    admitted: Semaphore,
}

impl Pool {
    pub fn new(max_waiting: usize) -> Self {
        let cores = available_parallelism().map_or(1, usize::from);
        Self { running: Semaphore::new(cores), admitted: Semaphore::new(cores + max_waiting) }
    }

    pub async fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, NodeError> {
        let _admitted = self.admitted.try_acquire().map_err(|_| NodeError::Overloaded)?;
        let _running = self.running.acquire().await;
        // The runtime moves its other tasks to another thread, and the work can borrow.
        Ok(tokio::task::block_in_place(work))
    }
}
