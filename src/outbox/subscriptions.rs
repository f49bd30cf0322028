//! Keeps a dispatcher running for each subscription.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::{sync::watch::Receiver, task::JoinSet};

use super::{Dispatcher, Policy, Target};
use crate::{
    catalog::Subscription,
    store::{Outbox, Snapshot},
};

type Snapshots = Receiver<Arc<Snapshot>>;

/// Runs until no more snapshots come, and then records what became of the batches under way.
pub async fn serve(outbox: Arc<Outbox>, mut snapshots: Snapshots, keep_delivered: Duration) {
    let (mut served, mut workers) = (HashSet::new(), JoinSet::new());
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        for subscription in snapshot.state.catalog.subscriptions() {
            if served.insert(subscription.queue.clone()) {
                let (outbox, first) = (outbox.clone(), subscription.clone());
                workers.spawn(follow(outbox, first, snapshots.clone(), keep_delivered));
            }
        }
        drop(snapshot);
        tokio::select! {
            news = snapshots.changed() => if news.is_err() { break },
            Some(ended) = workers.join_next() => {
                served.remove(&ended.expect("a dispatcher does not panic"));
            }
        }
    }
    workers.join_all().await;
}

/// Serves one subscription through its edits, and gives its queue's name when it is gone.
async fn follow(
    outbox: Arc<Outbox>,
    mut subscription: Arc<Subscription>,
    mut snapshots: Snapshots,
    keep_delivered: Duration,
) -> Arc<str> {
    let dispatcher_for = |it: &Subscription| {
        let policy = Policy { max_attempts: it.max_attempts, keep_delivered };
        Dispatcher::new(outbox.clone(), &it.queue, Target::of(it), policy)
    };
    let (mut dispatcher, observer) = (dispatcher_for(&subscription), snapshots.clone());
    while snapshots.has_changed().is_ok() {
        let current =
            snapshots.borrow_and_update().state.catalog.subscription(&subscription.name).cloned();
        let Some(current) = current.filter(|it| it.queue == subscription.queue) else {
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
                && observer.borrow().state.catalog.subscription(&subscription.name)
                    == Some(&subscription)
        };
        dispatcher.step_while(snapshots.changed(), is_wanted).await;
    }
    subscription.queue.clone()
}
