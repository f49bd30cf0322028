//! A registry in memory, which makes the server's own decisions with no server.

use std::{collections::HashSet, path::Path, sync::Arc};

use anyhow::anyhow;
use eventry_core::{
    Catch, State,
    access::Caller,
    decide::{Bundle, Force, Plan, Settings, Transaction},
    registry::{Checks, Effort, Subject},
    validate::SchemaCache,
};
use jiff::Timestamp;

use super::folder::{self, FileFaults};

/// The most that an apply can carry by default. A server holds each file to its own limit.
pub const MAX_FILE_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Offline {
    pub state: State,
    pub caches: Arc<SchemaCache>,
}

impl Offline {
    /// A registry that holds this catalog folder. Its examples are not checked.
    pub fn load(directory: &Path) -> anyhow::Result<Self> {
        Self::holding(&folder::read(directory, MAX_FILE_BYTES)?, directory)
    }

    /// A registry that holds the folder that a change starts from.
    pub fn load_base(directory: &Path) -> anyhow::Result<Self> {
        Self::holding(&folder::read_base(directory, MAX_FILE_BYTES)?, directory)
    }

    fn holding(bundle: &Bundle, directory: &Path) -> anyhow::Result<Self> {
        let empty = Self::default();
        let (plan, state) = empty.decide(bundle, Settings::DEFAULT, Force::No)?;
        if !plan.problems.is_empty() {
            let context = format!("cannot load {}", directory.display());
            return Err(anyhow!(FileFaults::from(&plan)).context(context));
        }
        Ok(Self { state, ..empty })
    }

    pub fn subjects(&self) -> HashSet<Subject> {
        self.state.registry.subjects("").cloned().collect()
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
        Ok(transaction.plan(bundle, force).catch().expect("full effort makes every check")?)
    }
}
