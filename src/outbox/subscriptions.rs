//! Keeps a dispatcher running for each subscription.

use std::{collections::HashSet, sync::Arc, time::Duration};

use eventry_core::subscriptions::Subscription;
use tokio::{sync::watch::Receiver, task::JoinSet};

use super::{DeliveryPolicy, Dispatcher, Target};
use crate::store::{Outbox, Snapshot};

type Snapshots = Receiver<Arc<Snapshot>>;

/// Runs until no more snapshots come, and then records what became of the batches under way.
pub async fn run_dispatchers(
    outbox: Arc<Outbox>,
    mut snapshots: Snapshots,
    keep_delivered: Duration,
) {
    let (mut served_queues, mut workers) = (HashSet::new(), JoinSet::new());
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        for subscription in snapshot.state.subscriptions.iter() {
            if subscription.destination.is_some()
                && served_queues.insert(subscription.queue.clone())
            {
                let (outbox, subscription) = (outbox.clone(), subscription.clone());
                workers.spawn(run_dispatcher(
                    outbox,
                    subscription,
                    snapshots.clone(),
                    keep_delivered,
                ));
            }
        }
        drop(snapshot);
        tokio::select! {
            changed = snapshots.changed() => if changed.is_err() { break },
            Some(ended) = workers.join_next() => {
                served_queues.remove(&ended.expect("a dispatcher does not panic"));
            }
        }
    }
    workers.join_all().await;
}

/// Serves one subscription through its edits, and returns its queue's name when it is gone.
async fn run_dispatcher(
    outbox: Arc<Outbox>,
    mut subscription: Arc<Subscription>,
    mut snapshots: Snapshots,
    keep_delivered: Duration,
) -> Arc<str> {
    let dispatcher_for = |subscription: &Subscription| {
        let policy = DeliveryPolicy { max_attempts: subscription.max_attempts, keep_delivered };
        Dispatcher::new(outbox.clone(), &subscription.queue, Target::of(subscription), policy)
    };
    let (mut dispatcher, observer) = (dispatcher_for(&subscription), snapshots.clone());
    while snapshots.has_changed().is_ok() {
        let current =
            snapshots.borrow_and_update().state.subscriptions.get(&subscription.name).cloned();
        // A subscription that was deleted and made again under its name has another queue.
        let current = current
            .filter(|current| current.destination.is_some() && current.queue == subscription.queue);
        let Some(current) = current else {
            if let Err(cause) = outbox.prune_orphans().await {
                tracing::warn!(%cause, "cannot delete the events of a deleted subscription");
            }
            break;
        };
        if current != subscription {
            (dispatcher, subscription) = (dispatcher_for(&current), current);
        }
        let is_wanted = || {
            observer.has_changed().is_ok()
                && observer.borrow().state.subscriptions.get(&subscription.name)
                    == Some(&subscription)
        };
        dispatcher.step_while(snapshots.changed(), is_wanted).await;
    }
    subscription.queue.clone()
}
