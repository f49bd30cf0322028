//! A registry in memory, which makes the server's own decisions with no server.

use std::{path::Path, sync::Arc};

use anyhow::Context;
use jiff::Timestamp;

use super::folder;
use crate::{
    catalog::{Bundle, Caller, Force, Plan, Settings, State, Transaction},
    node::Caches,
    registry::{Checks, Effort},
};

/// The most that an apply can carry by default. A server holds each file to its own limit.
pub const MAX_FILE_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Offline {
    pub state: State,
    pub caches: Arc<Caches>,
}

impl Offline {
    /// A registry that holds this catalog folder. Its examples are not checked.
    pub fn load(directory: &Path) -> anyhow::Result<Self> {
        let (empty, bundle) = (Self::default(), folder::read(directory, MAX_FILE_BYTES)?);
        let (plan, state) = empty.decide(&bundle, Settings::DEFAULT, Force::No)?;
        plan.require_clear().with_context(|| format!("cannot load {}", directory.display()))?;
        Ok(Self { state, ..empty })
    }

    pub fn plan(&self, bundle: &Bundle, settings: Settings, force: Force) -> anyhow::Result<Plan> {
        let (mut plan, after) = self.decide(bundle, settings, force)?;
        plan.check_examples(bundle, &after, &*self.caches);
        plan.describe(bundle, &after, &*self.caches);
        Ok(plan)
    }

    fn decide(
        &self,
        bundle: &Bundle,
        settings: Settings,
        force: Force,
    ) -> anyhow::Result<(Plan, State)> {
        let (mut checks, caller) = (Checks::default(), Caller::admin(""));
        checks.effort = Effort::Full(self.caches.clone());
        let mut transaction =
            Transaction::new(self.state.clone(), &mut checks, settings, Timestamp::now(), &caller);
        Ok(transaction.plan(bundle, force)?)
    }
}
