use std::sync::Arc;

use imbl::OrdMap;

use super::Subscription;
use crate::Refusal;

/// All subscriptions.
#[derive(Clone, Default)]
pub struct Subscriptions {
    by_name: OrdMap<Arc<str>, Arc<Subscription>>,
    /// The subscriptions that were written or removed, and are not yet in the audit trail.
    pub(crate) touched: Vec<Arc<str>>,
}

impl Subscriptions {
    /// All subscriptions, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Subscription>> {
        self.by_name.values()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Subscription>> {
        self.by_name.get(name)
    }

    pub fn require(&self, name: &str) -> Result<&Arc<Subscription>, Refusal> {
        self.get(name).ok_or_else(|| Refusal::SubscriptionNotFound(name.to_owned()))
    }

    pub fn put(&mut self, subscription: Arc<Subscription>) {
        self.touched.push(subscription.name.clone());
        self.by_name.insert(subscription.name.clone(), subscription);
    }

    pub(crate) fn remove(&mut self, name: &str) {
        if let Some(removed) = self.by_name.remove(name) {
            self.touched.push(removed.name.clone());
        }
    }
}
