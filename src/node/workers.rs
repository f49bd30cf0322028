use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, mpsc},
    thread::{self, available_parallelism},
};

use tokio::sync::oneshot;

use super::NodeError;
use crate::schema::STACK_BYTES;

type Job = Box<dyn FnOnce() + Send>;

/// Runs slow work off the async threads: a thread a core, with a bounded queue.
pub(super) struct Workers {
    jobs: mpsc::SyncSender<Job>,
}

impl Workers {
    /// The threads end when this is dropped.
    pub fn start(max_waiting: usize) -> Self {
        let (jobs, queue) = mpsc::sync_channel::<Job>(max_waiting);
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..available_parallelism().map_or(1, usize::from) {
            let queue = queue.clone();
            let next = move || queue.lock().expect("nothing panics with it").recv();
            let work = move || {
                while let Ok(job) = next() {
                    // The caller learns of a panic when its reply is dropped.
                    catch_unwind(AssertUnwindSafe(job)).ok();
                }
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread starts");
        }
        Self { jobs }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, NodeError> {
        let (reply, answer) = oneshot::channel();
        let job = move || {
            if !reply.is_closed() {
                reply.send(work()).ok();
            }
        };
        self.jobs.try_send(Box::new(job)).map_err(|_| NodeError::Overloaded)?;
        answer.await.map_err(|_| NodeError::internal("a worker panicked"))
    }
}
