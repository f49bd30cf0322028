use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use arc_swap::{ArcSwap, ArcSwapOption};
use eventry_core::State;
use tokio::sync::watch;

use super::Trouble;
use crate::store::{Head, Snapshot};

/// This node's copy of the registry. Readers take a snapshot and never wait.
pub(super) struct Replica {
    current: ArcSwap<Snapshot>,
    /// What the writer is committing. If the follower sees that commit first, it need not load it.
    staged: ArcSwapOption<Snapshot>,
    /// The same as `current`, for tasks that wait. Requests would contend for its lock.
    watched: watch::Sender<Arc<Snapshot>>,
    trouble: ArcSwapOption<Trouble>,
    /// Why the database takes no writes. It is apart from `trouble`, since reads stay confirmed.
    write_refusal: ArcSwapOption<Trouble>,
    outages: AtomicU64,
    confirmed_at: Mutex<Instant>,
}

impl Replica {
    pub fn new(snapshot: Arc<Snapshot>) -> Self {
        let (staged, trouble, write_refusal, outages) = Default::default();
        Self {
            watched: watch::Sender::new(snapshot.clone()),
            current: ArcSwap::new(snapshot),
            staged,
            trouble,
            write_refusal,
            outages,
            confirmed_at: Instant::now().into(),
        }
    }

    pub fn current(&self) -> Arc<Snapshot> {
        self.current.load_full()
    }

    /// For a quick look. Unlike a snapshot it counts no reference, for which threads would contend.
    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.current.load().state)
    }

    /// Moves forward only, since the writer and the follower both publish.
    pub fn publish(&self, snapshot: &Arc<Snapshot>) {
        let progress = |state: &State| (state.sequence, state.api_keys.is_registry_closed());
        self.current.rcu(|current| {
            let is_newer = progress(&snapshot.state) > progress(&current.state);
            Arc::clone(if is_newer { snapshot } else { current })
        });
        self.notify_watchers();
    }

    /// Takes a snapshot that is not newer, such as a restored database's.
    pub fn reset(&self, snapshot: Arc<Snapshot>) {
        self.current.store(snapshot);
        self.notify_watchers();
    }

    pub fn watch(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.watched.subscribe()
    }

    /// Out of service they get the empty state, so that no event goes to an outdated subscription.
    fn notify_watchers(&self) {
        self.watched.send_if_modified(|told| {
            let is_out_of_service = self.trouble().is_some_and(|trouble| trouble.ends_service());
            let next = if is_out_of_service { Arc::default() } else { self.current() };
            let before = std::mem::replace(told, next);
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
        self.trouble.load().is_some()
    }

    /// A row that cannot be read counts from the moment that its snapshot is published.
    pub fn trouble(&self) -> Option<Trouble> {
        self.unreadable_row().or_else(|| self.trouble.load().as_deref().cloned())
    }

    pub fn unreadable_row(&self) -> Option<Trouble> {
        self.read(|state| state.unreadable().cloned()).map(Trouble::CannotFollow)
    }

    pub fn write_refusal(&self) -> Option<Trouble> {
        self.write_refusal.load().as_deref().cloned()
    }

    /// Says whether it has changed. Only the writer calls it.
    pub fn set_write_refusal(&self, refusal: Option<&Trouble>) -> bool {
        let has_changed = self.write_refusal.load().as_deref() != refusal;
        if has_changed {
            self.write_refusal.store(refusal.cloned().map(Arc::new));
        }
        has_changed
    }

    /// How often the node has lost the database.
    pub fn outages(&self) -> u64 {
        self.outages.load(Ordering::Acquire)
    }

    /// Says whether it has changed. Only the follower calls it.
    pub fn set_trouble(&self, trouble: Option<&Trouble>) -> bool {
        let has_changed = self.trouble.load().as_deref() != trouble;
        if has_changed {
            self.outages.fetch_add(trouble.is_some().into(), Ordering::AcqRel);
            self.trouble.store(trouble.cloned().map(Arc::new));
            self.notify_watchers();
        }
        has_changed
    }
}
