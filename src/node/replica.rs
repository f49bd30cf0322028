use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use arc_swap::{ArcSwap, ArcSwapOption};
use tokio::sync::watch;

use crate::{
    catalog::State,
    store::{Head, Snapshot},
};

/// This node's copy of the registry. Readers take a snapshot and never wait.
pub(super) struct Replica {
    current: ArcSwap<Snapshot>,
    /// What the writer is committing. If the follower sees that commit first, it need not load it.
    staged: ArcSwapOption<Snapshot>,
    /// The same as `current`, for tasks that wait. Requests would contend for its lock.
    watched: watch::Sender<Arc<Snapshot>>,
    degraded: AtomicBool,
    outages: AtomicU64,
    confirmed_at: Mutex<Instant>,
}

impl Replica {
    pub fn new(snapshot: Arc<Snapshot>) -> Self {
        let (staged, degraded, outages) = Default::default();
        Self {
            watched: watch::Sender::new(snapshot.clone()),
            current: ArcSwap::new(snapshot),
            staged,
            degraded,
            outages,
            confirmed_at: Instant::now().into(),
        }
    }

    pub fn current(&self) -> Arc<Snapshot> {
        self.current.load_full()
    }

    /// For a quick look. Unlike a snapshot it counts no reference, for which threads would contend.
    pub fn peek<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.current.load().state)
    }

    /// Moves forward only, since the writer and the follower both publish.
    pub fn publish(&self, snapshot: &Arc<Snapshot>) {
        self.current.rcu(|current| {
            let is_newer = snapshot.state.sequence > current.state.sequence;
            Arc::clone(if is_newer { snapshot } else { current })
        });
        self.tell_watchers();
    }

    /// Goes back to a restored database's state.
    pub fn reset(&self, snapshot: Arc<Snapshot>) {
        self.current.store(snapshot);
        self.tell_watchers();
    }

    pub fn watch(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.watched.subscribe()
    }

    fn tell_watchers(&self) {
        self.watched.send_if_modified(|told| {
            let before = std::mem::replace(told, self.current());
            !Arc::ptr_eq(&before, told)
        });
    }

    pub fn stage(&self, snapshot: &Arc<Snapshot>) {
        self.staged.store(Some(snapshot.clone()));
    }

    pub fn publish_staged_if_at(&self, head: &Head) {
        if let Some(staged) = self.staged.load().as_ref().filter(|staged| staged.is_at(head)) {
            self.publish(staged);
        }
    }

    pub fn note_confirmed(&self) {
        *self.confirmed_at.lock().expect("nothing panics with it") = Instant::now();
    }

    pub fn unconfirmed_for(&self) -> Duration {
        self.confirmed_at.lock().expect("nothing panics with it").elapsed()
    }

    pub fn is_degraded(&self) -> bool {
        self.degraded.load(Ordering::Acquire)
    }

    /// How often the node has lost the database.
    pub fn outages(&self) -> u64 {
        self.outages.load(Ordering::Acquire)
    }

    /// Says whether that was news. Only the follower calls it.
    pub fn set_degraded(&self, degraded: bool) -> bool {
        let is_news = self.is_degraded() != degraded;
        if is_news {
            self.outages.fetch_add(degraded.into(), Ordering::AcqRel);
            self.degraded.store(degraded, Ordering::Release);
        }
        is_news
    }
}
