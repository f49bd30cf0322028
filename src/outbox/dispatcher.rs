//! The loop that claims a batch of one queue's rows, publishes it and records the outcomes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::time::{sleep, timeout};

use super::{
    Target,
    attempt::{DeliveryError, DeliveryResult, Retry},
    backoff::backoff,
};
use crate::store::{DeliveryOutcome, Message, Outbox, StoreError};

const BATCH_SIZE: usize = 500;
/// How long a batch that is not full may fill up. A batch costs the database far less than its rows
/// would one by one.
const LINGER: Duration = Duration::from_millis(20);
/// How long claimed rows stay with a dispatcher, which may have died. No batch takes this long.
const LEASE: Duration = Duration::from_secs(25);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const PRUNE_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub struct DeliveryPolicy {
    /// After this many failures a row is a dead letter.
    pub max_attempts: u32,
    /// How long a delivered row stays in the outbox.
    pub keep_delivered: Duration,
}

enum Progress {
    NothingDueFor(Duration),
    Claimed(usize),
}

/// Moves one queue's rows to their target. Any number of dispatchers may share a queue.
pub struct Dispatcher {
    outbox: Arc<Outbox>,
    queue: String,
    target: Target,
    policy: DeliveryPolicy,
    pruned_at: Instant,
}

impl Dispatcher {
    pub fn new(outbox: Arc<Outbox>, queue: &str, target: Target, policy: DeliveryPolicy) -> Self {
        Self { outbox, queue: queue.to_owned(), target, policy, pruned_at: Instant::now() }
    }

    /// Delivers a batch or, if none is due, waits for up to a second or until `wake_up` completes.
    pub async fn step(&mut self, wake_up: impl Future) {
        self.step_while(wake_up, || true).await;
    }

    /// Takes a [step](Self::step), but releases the rest of its batch once `is_wanted` is false.
    pub(super) async fn step_while(&mut self, wake_up: impl Future, is_wanted: impl Fn() -> bool) {
        let progress = self.prune_and_deliver(&is_wanted).await.unwrap_or_else(|cause| {
            tracing::warn!(queue = self.queue, %cause, "cannot work on the outbox");
            Progress::NothingDueFor(POLL_INTERVAL)
        });
        match progress {
            // The next batch may be full already.
            Progress::Claimed(BATCH_SIZE) => return,
            Progress::Claimed(_) => {}
            Progress::NothingDueFor(wait) => _ = timeout(wait.min(POLL_INTERVAL), wake_up).await,
        }
        sleep(LINGER).await;
    }

    async fn prune_and_deliver(
        &mut self,
        is_wanted: &impl Fn() -> bool,
    ) -> Result<Progress, StoreError> {
        if self.pruned_at.elapsed() >= self.policy.keep_delivered.min(PRUNE_INTERVAL) {
            self.pruned_at = Instant::now();
            self.outbox.prune(&self.queue, self.policy.keep_delivered).await?;
        }
        let wait = self.outbox.next_due(&self.queue).await?.unwrap_or(POLL_INTERVAL);
        match wait.max(self.target.remaining_pause()) {
            Duration::ZERO => self.deliver_batch(is_wanted).await.map(Progress::Claimed),
            wait => Ok(Progress::NothingDueFor(wait)),
        }
    }

    async fn deliver_batch(&mut self, is_wanted: &impl Fn() -> bool) -> Result<usize, StoreError> {
        let batch = self.outbox.claim(&self.queue, BATCH_SIZE, LEASE).await?;
        if batch.is_empty() {
            return Ok(0);
        }
        let results = self.target.publish(&batch, is_wanted).await;
        let mut errors = results.iter().flatten().filter_map(|result| result.as_ref().err());
        if let Some(DeliveryError { cause, .. }) = errors.next() {
            let events = 1 + errors.count();
            tracing::warn!(queue = self.queue, events, cause, "a delivery failed");
        }
        let mut outcomes = Vec::new();
        for (message, result) in batch.iter().zip(results) {
            outcomes.push((message, self.outcome_of(message, result)));
        }
        self.outbox.record_outcomes(outcomes).await?;
        Ok(batch.len())
    }

    fn outcome_of(&self, message: &Message, result: Option<DeliveryResult>) -> DeliveryOutcome {
        let failures = message.attempts as u32 + 1;
        match result {
            None => DeliveryOutcome::Released,
            Some(Ok(message_id)) => DeliveryOutcome::Delivered { message_id },
            Some(Err(DeliveryError { cause, retry: Retry::NotBefore(pause) }))
                if failures < self.policy.max_attempts =>
            {
                DeliveryOutcome::Retry { error: cause, after: backoff(failures).max(pause) }
            }
            Some(Err(DeliveryError { cause, .. })) => {
                tracing::error!(queue = self.queue, id = message.event_id, "gave up on an event");
                DeliveryOutcome::DeadLetter { error: cause }
            }
        }
    }
}
