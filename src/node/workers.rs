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
}

impl Workers {
    /// The threads end when this is dropped.
    pub fn start(max_waiting: usize) -> Self {
        let (jobs, queue) = crossbeam_channel::bounded::<Job>(max_waiting);
        for _ in 0..available_parallelism().map_or(1, usize::from) {
            let queue = queue.clone();
            // The caller learns of a panic when its reply is dropped.
            let work =
                move || queue.iter().for_each(|job| drop(catch_unwind(AssertUnwindSafe(job))));
            thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread starts");
        }
        Self { jobs }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        let (responder, answer) = Responder::new();
        self.start_job(responder, |responder| responder.send(Ok(work())))?;
        answer.await
    }

    /// For work that may pass its responder on. It is skipped if the caller has gone by its turn.
    pub fn start_job<T: Send + 'static>(
        &self,
        responder: Responder<T>,
        work: impl FnOnce(Responder<T>) + Send + 'static,
    ) -> Result<(), NodeError> {
        let job = move || {
            if responder.is_awaited() {
                work(responder);
            }
        };
        self.jobs.try_send(Box::new(job)).map_err(|_| NodeError::Overloaded)
    }
}
