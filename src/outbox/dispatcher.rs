use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::FutureExt;
use tokio::time::{sleep, timeout};

use super::{
    Target,
    target::{Attempt, Failure, Retry},
};
use crate::store::{Message, Outbox, Settlement, StoreError};

pub(super) const BATCH: usize = 500;
/// Longer than any batch takes. What a dead dispatcher had claimed is free again after it.
const LEASE: Duration = Duration::from_secs(25);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// The rest between batches, unless there is a backlog and no one is writing. So writes come first,
/// and gather into batches, which cost the database far less than single rows.
pub(super) const REST: Duration = Duration::from_millis(250);
const PRUNE_INTERVAL: Duration = Duration::from_secs(60);
pub(super) const MAX_BACKOFF: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub struct Policy {
    /// After so many failures a row is a dead letter.
    pub max_attempts: u32,
    /// How long a delivered row stays.
    pub keep_delivered: Duration,
}

/// The wait after so many failures: 1 s, doubling up to five minutes.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_secs(2_u64.saturating_pow(failures.saturating_sub(1))).min(MAX_BACKOFF)
}

pub(super) enum Progress {
    NothingDueFor(Duration),
    Claimed(usize),
}

/// Moves one queue's rows to their target. Any number may share a queue.
pub struct Dispatcher {
    outbox: Arc<Outbox>,
    queue: String,
    target: Target,
    policy: Policy,
    pruned_at: Instant,
    /// Whether news ended the last wait.
    was_woken: bool,
}

impl Dispatcher {
    pub fn new(outbox: Arc<Outbox>, queue: &str, target: Target, policy: Policy) -> Self {
        Self {
            outbox,
            queue: queue.to_owned(),
            target,
            policy,
            pruned_at: Instant::now(),
            was_woken: false,
        }
    }

    /// Delivers a batch or, if none is due, waits for up to a second or until `news` completes.
    pub async fn step(&mut self, news: impl Future) {
        self.step_while(news, || true).await;
    }

    /// The same, but what is left of the batch is given back as soon as it is no longer wanted.
    pub(super) async fn step_while(
        &mut self,
        news: impl Future,
        is_wanted: impl Fn() -> bool,
    ) -> Progress {
        let progress = self.work(&is_wanted).await.unwrap_or_else(|cause| {
            tracing::warn!(queue = self.queue, %cause, "cannot work on the outbox");
            Progress::NothingDueFor(POLL_INTERVAL)
        });
        let was_woken = mem::take(&mut self.was_woken);
        match progress {
            Progress::NothingDueFor(wait) => {
                // Writes that bring this queue nothing must not cost a query each.
                let rest = if was_woken { REST } else { Duration::ZERO };
                let news = sleep(rest).then(|()| news);
                self.was_woken = timeout(wait.min(POLL_INTERVAL), news).await.is_ok();
            }
            Progress::Claimed(BATCH) if news.now_or_never().is_none() => {}
            Progress::Claimed(_) => sleep(REST).await,
        }
        progress
    }

    async fn work(&mut self, is_wanted: &impl Fn() -> bool) -> Result<Progress, StoreError> {
        if self.pruned_at.elapsed() >= self.policy.keep_delivered.min(PRUNE_INTERVAL) {
            self.pruned_at = Instant::now();
            self.outbox.prune(&self.queue, self.policy.keep_delivered).await?;
        }
        let wait = self.outbox.next_due(&self.queue).await?.unwrap_or(POLL_INTERVAL);
        match wait.max(self.target.pause()) {
            Duration::ZERO => self.deliver_batch(is_wanted).await.map(Progress::Claimed),
            wait => Ok(Progress::NothingDueFor(wait)),
        }
    }

    async fn deliver_batch(&mut self, is_wanted: &impl Fn() -> bool) -> Result<usize, StoreError> {
        let batch = self.outbox.claim(&self.queue, BATCH, LEASE).await?;
        if batch.is_empty() {
            return Ok(0);
        }
        let attempts = self.target.publish(&batch, is_wanted).await;
        let mut errors = attempts.iter().flatten().filter_map(|attempt| attempt.as_ref().err());
        if let Some(Failure { cause, .. }) = errors.next() {
            let events = 1 + errors.count();
            tracing::warn!(queue = self.queue, events, cause, "a delivery failed");
        }
        let settled = batch.iter().zip(attempts).map(|(it, attempt)| (it, self.judge(it, attempt)));
        self.outbox.settle(Vec::from_iter(settled)).await?;
        Ok(batch.len())
    }

    fn judge(&self, message: &Message, attempt: Option<Attempt>) -> Settlement {
        let failures = message.attempts as u32 + 1;
        match attempt {
            None => Settlement::Released,
            Some(Ok(message_id)) => Settlement::Delivered { message_id },
            Some(Err(Failure { cause, retry: Retry::NotBefore(pause) }))
                if failures < self.policy.max_attempts =>
            {
                Settlement::Retry { error: cause, after: backoff(failures).max(pause) }
            }
            Some(Err(Failure { cause, .. })) => {
                tracing::error!(queue = self.queue, id = message.event_id, "gave up on an event");
                Settlement::DeadLetter { error: cause }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_from_one_second_to_five_minutes() {
        let waits = [1, 2, 3, 9, 10, u32::MAX].map(|failures| backoff(failures).as_secs());
        assert_eq!(waits, [1, 2, 4, 256, 300, 300]);
    }
}
