//! Keeps a dispatcher running for each subscription.

use std::{collections::HashSet, mem, sync::Arc, time::Duration};

use eventry_core::subscriptions::Subscription;
use tokio::{sync::watch::Receiver, task::JoinSet, time::sleep};

use super::{
    Dispatcher, Policy, Target,
    dispatcher::{BATCH, Progress, REST},
};
use crate::store::{Outbox, Snapshot};

type Snapshots = Receiver<Arc<Snapshot>>;

/// Runs until no more snapshots come, and then records what became of the batches under way.
pub async fn serve(outbox: Arc<Outbox>, mut snapshots: Snapshots, keep_delivered: Duration) {
    let (mut served, mut workers) = (HashSet::new(), JoinSet::new());
    loop {
        let snapshot = snapshots.borrow_and_update().clone();
        for subscription in snapshot.state.subscriptions.iter() {
            if subscription.destination.is_some() && served.insert(subscription.queue.clone()) {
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
            snapshots.borrow_and_update().state.subscriptions.get(&subscription.name).cloned();
        let current = current.filter(|current| current.destination.is_some());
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
                && observer.borrow().state.subscriptions.get(&subscription.name)
                    == Some(&subscription)
        };
        let before = sequence(&observer);
        if let Progress::Claimed(_) = dispatcher.step_while(snapshots.changed(), is_wanted).await {
            await_lull(&observer, before).await;
        }
    }
    subscription.queue.clone()
}

/// Lets a burst of writes, such as an import, go first for up to a second. They come faster than
/// events leave in any case, so the last event is hardly later for it.
async fn await_lull(snapshots: &Snapshots, mut before: i64) {
    for _ in 0..3 {
        let now = sequence(snapshots);
        if now - mem::replace(&mut before, now) < BATCH as i64 {
            break;
        }
        sleep(REST).await;
    }
}

fn sequence(snapshots: &Snapshots) -> i64 {
    snapshots.borrow().state.sequence
}
