//! The thread that stores writes: all that are waiting share one lock and one commit.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use eventry_core::{NeedsSlowCheck, Refusal, State, decide::Change, registry::Effort};
use tokio::{runtime::Builder, sync::mpsc, task::JoinSet, time::timeout};

use super::{
    NodeError, Trouble,
    command::{Command, Decision, Rehearsal, WriteAttempt},
    replica::Replica,
    responder::Responder,
};
use crate::store::{Connection, Database, Snapshot, StoreError};

/// A write gets its 503 within 5 s, so a failure that takes longer than this leaves no time for
/// another try.
const RETRY_WINDOW: Duration = Duration::from_millis(500);
/// How often an idle writer tries a database that has refused writes.
const PROBE_INTERVAL: Duration = Duration::from_secs(5);

/// The thread ends when this is dropped, after the commands that are waiting.
pub(super) struct Writer {
    jobs: mpsc::Sender<Box<dyn Job>>,
}

/// The way to the writer. A slow check that holds one does not keep a stopping node alive.
pub(super) struct Inbox(mpsc::WeakSender<Box<dyn Job>>);

impl Writer {
    pub fn spawn(
        tasks: &mut JoinSet<()>,
        database: Database,
        replica: Arc<Replica>,
        max_waiting: usize,
    ) -> Self {
        let (jobs, queue) = mpsc::channel(max_waiting);
        let task = Task { database, connection: None, outages: 0, replica }.run(queue);
        // Among the requests it would wait its turn, with the lock held and every write behind it.
        tasks.spawn_blocking(|| {
            Builder::new_current_thread()
                .enable_all()
                .build()
                .expect("a runtime starts")
                .block_on(task);
        });
        Self { jobs }
    }

    pub fn inbox(&self) -> Inbox {
        Inbox(self.jobs.downgrade())
    }
}

impl Inbox {
    pub fn submit<T, F>(
        &self,
        command: Command<F>,
        rehearsal: Rehearsal<T>,
        responder: Responder<WriteAttempt<T, F>>,
    ) where
        T: Send + 'static,
        F: Decision<T>,
    {
        let Some(jobs) = self.0.upgrade() else {
            return responder.send(Err(NodeError::Unavailable));
        };
        let job =
            Box::new(Pending { command, rehearsal: Some(rehearsal), outcome: None, responder });
        if let Err(refused) = jobs.try_send(job) {
            refused.into_inner().answer(Err(NodeError::Overloaded));
        }
    }
}

/// A [`Pending`] command, whatever the type of its outcome.
trait Job: Send {
    /// Decides on `state`, which is the locked one after the commands ahead of this one. If the
    /// command is accepted, moves the state on.
    fn decide(&mut self, locked: &Snapshot, state: &mut State) -> Vec<Change>;
    fn answer(self: Box<Self>, stored: Result<(), NodeError>);
}

type Jobs = Vec<Box<dyn Job>>;

struct Pending<T, F> {
    command: Command<F>,
    rehearsal: Option<Rehearsal<T>>,
    /// `None` until it is decided under the lock, and also if its slow checks must be made again.
    outcome: Option<Result<T, Refusal>>,
    responder: Responder<WriteAttempt<T, F>>,
}

impl<T: Send, F: Decision<T>> Job for Pending<T, F> {
    fn decide(&mut self, locked: &Snapshot, state: &mut State) -> Vec<Change> {
        let still_stands = |rehearsal: &mut Rehearsal<T>| {
            std::ptr::eq(&*rehearsal.on, locked) && rehearsal.on.state.sequence == state.sequence
        };
        let decided = match self.rehearsal.take_if(still_stands) {
            Some(rehearsal) => Ok(rehearsal.decided),
            None => match self.command.decide(Effort::Replay, state) {
                Ok(decided) => decided,
                Err(NeedsSlowCheck) => {
                    self.outcome = None;
                    return Vec::new();
                }
            },
        };
        let mut changes = Vec::new();
        self.outcome = Some(decided.map(|decided| {
            (*state, changes) = (decided.state, decided.changes);
            decided.outcome
        }));
        changes
    }

    fn answer(self: Box<Self>, stored: Result<(), NodeError>) {
        let Self { command, outcome, responder, .. } = *self;
        responder.send(stored.and_then(|()| match outcome {
            Some(Ok(outcome)) => Ok(WriteAttempt::Stored(outcome)),
            Some(Err(refusal)) => Err(refusal.into()),
            None => Ok(WriteAttempt::Outdated(command)),
        }));
    }
}

struct Task {
    database: Database,
    connection: Option<Connection>,
    /// The count of outages when the connection was last put to use.
    outages: u64,
    replica: Arc<Replica>,
}

impl Task {
    async fn run(mut self, mut queue: mpsc::Receiver<Box<dyn Job>>) {
        let mut jobs = Vec::new();
        while self.receive(&mut queue, &mut jobs).await > 0 {
            let start = Instant::now();
            match self.store(&mut jobs, || waiting_in(&mut queue)).await {
                // One of them is to blame, and the others should not suffer for it.
                Err(NodeError::Internal(_)) if jobs.len() > 1 => {
                    for job in jobs.drain(..) {
                        let mut alone = vec![job];
                        let stored = self.store(&mut alone, Vec::new).await;
                        answer_all(&mut alone, stored);
                    }
                }
                // Those that queued meanwhile have used up their time too.
                Err(NodeError::Unavailable) if start.elapsed() >= RETRY_WINDOW => {
                    jobs.extend(waiting_in(&mut queue));
                    answer_all(&mut jobs, Err(NodeError::Unavailable));
                }
                stored => answer_all(&mut jobs, stored),
            }
        }
        if let Some(connection) = self.connection {
            connection.close().await.ok();
        }
    }

    /// Waits for jobs and counts them. Meanwhile it finds out when refused writes are taken again,
    /// which would otherwise show only with the next one.
    async fn receive(
        &mut self,
        queue: &mut mpsc::Receiver<Box<dyn Job>>,
        jobs: &mut Jobs,
    ) -> usize {
        while self.replica.write_refusal().is_some() {
            if let Ok(count) = timeout(PROBE_INTERVAL, queue.recv_many(jobs, usize::MAX)).await {
                return count;
            }
            let probe = async { Connection::open(&self.database).await?.probe_writes().await };
            if probe.await.is_ok() {
                self.note_written();
            }
        }
        queue.recv_many(jobs, usize::MAX).await
    }

    fn note_written(&self) {
        if self.replica.set_write_refusal(None) {
            tracing::info!("the database takes writes again");
        }
    }

    /// Stores the jobs, and with them those that have come by the time of the lock.
    async fn store(
        &mut self,
        jobs: &mut Jobs,
        latecomers: impl FnOnce() -> Jobs,
    ) -> Result<(), NodeError> {
        if self.replica.is_degraded() {
            return Err(NodeError::Unavailable);
        }
        match self.commit(jobs, latecomers).await {
            Ok(()) => Ok(()),
            Err(cause) if cause.is_rejection() => Err(NodeError::internal(cause)),
            Err(cause) => {
                tracing::warn!(%cause, "a commit failed");
                let words = cause.write_refusal().ok_or(NodeError::Unavailable)?;
                let refusal = Trouble::WritesRefused(words.into());
                self.replica.set_write_refusal(Some(&refusal));
                Err(NodeError::Unwritable(refusal))
            }
        }
    }

    async fn commit(
        &mut self,
        jobs: &mut Jobs,
        latecomers: impl FnOnce() -> Jobs,
    ) -> Result<(), StoreError> {
        let (mut connection, locked) = self.lock().await?;
        self.replica.publish(&locked);
        jobs.extend(latecomers());
        let mut state = locked.state.clone();
        let changes: Vec<_> =
            jobs.iter_mut().flat_map(|job| job.decide(&locked, &mut state)).collect();
        if changes.is_empty() {
            connection.unlock().await?;
        } else {
            let next = Arc::new(Snapshot::new(state));
            self.replica.stage(&next);
            connection.commit(&locked.state, &next, &changes).await?;
            self.replica.publish(&next);
            self.note_written();
            changes.iter().for_each(log);
        }
        self.connection = Some(connection);
        Ok(())
    }

    /// A connection that was cut while idle is no outage, so a fresh one gets a try at once.
    /// One from before an outage gets none: it may be silent, and take seconds to fail.
    async fn lock(&mut self) -> Result<(Connection, Arc<Snapshot>), StoreError> {
        let outages = self.replica.outages();
        let is_trusted = mem::replace(&mut self.outages, outages) == outages;
        if let Some(mut connection) = self.connection.take().filter(|_| is_trusted) {
            let start = Instant::now();
            match connection.lock(self.replica.current()).await {
                Ok(locked) => return Ok((connection, locked)),
                Err(StoreError::Sql(_)) if start.elapsed() < RETRY_WINDOW => {}
                Err(error) => return Err(error),
            }
        }
        let mut connection = Connection::open(&self.database).await?;
        let locked = connection.lock(self.replica.current()).await?;
        Ok((connection, locked))
    }
}

fn waiting_in(queue: &mut mpsc::Receiver<Box<dyn Job>>) -> Jobs {
    (0..queue.len()).map_while(|_| queue.try_recv().ok()).collect()
}

fn answer_all(jobs: &mut Jobs, stored: Result<(), NodeError>) {
    jobs.drain(..).for_each(|job| job.answer(stored.clone()));
}

fn log(Change { sequence, actor, action, target, forced, .. }: &Change) {
    let action = <&str>::from(action);
    tracing::info!(sequence, actor = &**actor, action, name = target, forced, "changed");
}
