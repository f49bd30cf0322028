//! The threads that run slow work, so that the async threads never do.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread::{self, JoinHandle, available_parallelism},
    time::Duration,
};

use crossbeam_channel::{Receiver, Sender};

use super::{NodeError, responder::Responder};

/// How long a queue may stand still before a spare thread takes its first job.
const STALL: Duration = Duration::from_millis(10);

type Job = Box<dyn FnOnce() + Send>;

/// A thread a core, with a bounded queue.
pub(super) struct Workers {
    jobs: Sender<Job>,
    max_waiting: usize,
}

impl Workers {
    /// While long jobs hold all the threads, up to `max_spares` more let the short ones pass.
    /// The threads end when this is dropped.
    pub fn start(max_waiting: usize, max_spares: usize, stack_bytes: usize) -> Self {
        let (jobs, receiver) = crossbeam_channel::unbounded();
        let queue = Arc::new(Queue { jobs: receiver, started: AtomicU64::new(0), stack_bytes });
        for _ in 0..available_parallelism().map_or(1, usize::from) {
            let queue = queue.clone();
            spawn(stack_bytes, move || queue.jobs.iter().for_each(|job| queue.run(job)));
        }
        if max_spares > 0 {
            spawn(stack_bytes, move || queue.add_spares_on_stalls(max_spares));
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

struct Queue {
    jobs: Receiver<Job>,
    /// How many jobs have been taken, which shows whether the queue moves.
    started: AtomicU64,
    stack_bytes: usize,
}

impl Queue {
    fn run(&self, job: Job) {
        self.started.fetch_add(1, Relaxed);
        // The caller learns of a panic when its responder is dropped.
        drop(catch_unwind(AssertUnwindSafe(job)));
    }

    /// Returns once the [`Workers`] are dropped. A spare thread ends when the queue is empty.
    fn add_spares_on_stalls(self: Arc<Self>, max_spares: usize) {
        let mut spares: Vec<JoinHandle<()>> = Vec::new();
        let mut waiting = crossbeam_channel::Select::new();
        waiting.recv(&self.jobs);
        // Only the other threads share the queue, and they end with the sender.
        while Arc::strong_count(&self) > 1 {
            waiting.ready();
            let started = self.started.load(Relaxed);
            thread::sleep(STALL);
            spares.retain(|spare| !spare.is_finished());
            let is_stalled = self.started.load(Relaxed) == started && !self.jobs.is_empty();
            if is_stalled && spares.len() < max_spares {
                let queue = self.clone();
                spares.push(spawn(self.stack_bytes, move || {
                    queue.jobs.try_iter().for_each(|job| queue.run(job))
                }));
            }
        }
    }
}

fn spawn(stack_bytes: usize, work: impl FnOnce() + Send + 'static) -> JoinHandle<()> {
    thread::Builder::new().stack_size(stack_bytes).spawn(work).expect("a thread starts")
}
