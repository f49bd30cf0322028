use std::sync::Arc;

use super::{Action, Saved, Transaction};
use crate::{
    DecisionResult, Refusal,
    access::{Role, Secret},
    registry::Subject,
    subscriptions::{Subscription, SubscriptionDefinition},
};

/// Subscriptions are limited because each write adds an outbox row for each one, under the lock.
const MAX_SUBSCRIPTIONS: usize = 100;

impl Transaction<'_> {
    /// Creates or replaces a subscription. A webhook that has no secret gets `generated_secret`.
    pub fn put_subscription(
        &mut self,
        name: &str,
        definition: &SubscriptionDefinition,
        generated_secret: &Secret,
    ) -> DecisionResult<Saved<Subscription>> {
        self.authorize(Role::Admin)?;
        name.parse::<Subject>()?;
        let old = self.state.subscriptions.get(name).cloned();
        if old.is_none() && self.state.subscriptions.iter().count() >= MAX_SUBSCRIPTIONS {
            let reason = format!("a registry has at most {MAX_SUBSCRIPTIONS} subscriptions");
            return Err(Refusal::InvalidDefinition(reason).into());
        }
        if old.as_ref().is_some_and(|old| old.destination.is_none()) {
            let reason = format!("This release does not know how to deliver to '{name}'");
            return Err(Refusal::NeedsLaterRelease(reason).into());
        }
        let mut definition = definition.clone();
        definition.restore_hidden(old.as_deref()).map_err(Refusal::InvalidDefinition)?;
        definition.refuse_unused_options().map_err(Refusal::InvalidDefinition)?;
        if definition.is_webhook() {
            definition.secret.get_or_insert_with(|| generated_secret.clone());
        }
        let queue = match &old {
            Some(old) => old.queue.clone(),
            None => format!("{name}@{}", self.state.sequence + 1).into(),
        };
        let new = Subscription::new(name.into(), queue, definition);
        let new = Arc::new(new.map_err(Refusal::InvalidDefinition)?);
        if old.as_ref() != Some(&new) {
            self.state.subscriptions.put(new.clone());
        }
        let created = old.is_none();
        let action =
            if created { Action::SubscriptionCreated } else { Action::SubscriptionChanged };
        self.record(action, name, false);
        Ok(Saved { item: new, created, warnings: Vec::new() })
    }

    pub fn delete_subscription(&mut self, name: &str) -> DecisionResult<()> {
        self.authorize(Role::Admin)?;
        self.state.subscriptions.require(name)?;
        self.state.subscriptions.remove(name);
        self.record(Action::SubscriptionDeleted, name, false);
        Ok(())
    }
}
