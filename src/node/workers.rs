use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread::{self, available_parallelism},
};

use super::{NodeError, responder::Responder};
use crate::schema::STACK_BYTES;

type Job = Box<dyn FnOnce() + Send>;

/// Runs slow work off the async threads: a thread a core, with a bounded queue.
pub(super) struct Workers {
    jobs: crossbeam_channel::Sender<Job>,
    max_waiting: usize,
}

impl Workers {
    /// The threads end when this is dropped.
    pub fn start(max_waiting: usize) -> Self {
        let (jobs, queue) = crossbeam_channel::unbounded::<Job>();
        for _ in 0..available_parallelism().map_or(1, usize::from) {
            let queue = queue.clone();
            // The caller learns of a panic when its reply is dropped.
            let work =
                move || queue.iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))));
            thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread starts");
        }
        Self { jobs, max_waiting }
    }

    /// Refuses new work if too much is waiting.
    pub fn admit(&self) -> Result<(), NodeError> {
        if self.jobs.len() < self.max_waiting { Ok(()) } else { Err(NodeError::Overloaded) }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        self.admit()?;
        self.run_admitted(work).await
    }

    pub async fn run_admitted<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        let (responder, answer) = Responder::new();
        self.start_job(responder, |responder| responder.send(Ok(work())));
        answer.await
    }

    /// For admitted work that may pass its responder on. It is skipped if the caller has gone.
    pub fn start_job<T: Send + 'static>(
        &self,
        responder: Responder<T>,
        work: impl FnOnce(Responder<T>) + Send + 'static,
    ) {
        let job = move || {
            if responder.is_awaited() {
                work(responder);
            }
        };
        self.jobs.send(Box::new(job)).expect("the threads outlive the queue");
    }
}
