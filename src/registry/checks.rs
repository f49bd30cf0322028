use std::{collections::HashMap, hash::Hash, sync::Arc};

use super::RegistryError;
use crate::schema::{
    self, Comparison, Fingerprint, Format, InvalidSchema, Loader, Rule, Source, Warning,
};

/// The slow part of a decision: rendering, parsing and comparing schemas.
///
/// A decision is cheap apart from these, so it can be made more than once. Answers are recorded
/// under the content that they are about, and a question that is new and beyond the present
/// [`Effort`] ends the decision in [`RegistryError::Unchecked`]. So the work is done off the lock,
/// and under the lock the same decision only replays it: if anything that a check read has changed
/// in between, its question is a new one.
#[derive(Default)]
pub struct Checks {
    pub effort: Effort,
    renderings: Answers<(Format, Arc<str>, bool), Arc<str>>,
    parses: Answers<Fingerprint, Vec<Warning>>,
    comparisons: Answers<(Fingerprint, Vec<Fingerprint>, Rule), Comparison>,
}

/// Which new questions are worked out.
#[derive(Default)]
pub enum Effort {
    /// None.
    Replay,
    /// Only the rendering of a small text, which takes microseconds.
    #[default]
    Quick,
    Full(Arc<dyn Loader + Send + Sync>),
}

impl Effort {
    const QUICK_BYTES: usize = 32 << 10;

    fn renders(&self, text: &str) -> bool {
        match self {
            Self::Replay => false,
            Self::Quick => text.len() <= Self::QUICK_BYTES,
            Self::Full(_) => true,
        }
    }

    fn loader(&self) -> Option<&dyn Loader> {
        match self {
            Self::Full(loader) => Some(&**loader),
            Self::Replay | Self::Quick => None,
        }
    }
}

type Answers<Q, A> = HashMap<Q, Result<A, InvalidSchema>>;

impl Checks {
    pub fn render(
        &mut self,
        format: Format,
        text: &Arc<str>,
        normalize: bool,
    ) -> Result<Arc<str>, RegistryError> {
        let render = || schema::render(format, text, normalize).map(Arc::from);
        let work = self.effort.renders(text).then_some(render);
        answer(&mut self.renderings, (format, text.clone(), normalize), work)
    }

    /// Confirms that the source is a usable schema, and gives its warnings.
    pub fn parse(&mut self, source: &Source) -> Result<Vec<Warning>, RegistryError> {
        let work = (self.effort.loader())
            .map(|loader| || loader.load(source).map(|schema| schema.warnings().to_vec()));
        answer(&mut self.parses, source.fingerprint(), work)
    }

    /// Judges `new` as the successor of `earlier`, which is newest first.
    pub fn compare(
        &mut self,
        new: &Source,
        earlier: &[Arc<Source>],
        rule: Rule,
    ) -> Result<Comparison, RegistryError> {
        if earlier.is_empty() {
            return Ok(Comparison::default());
        }
        let history = earlier.iter().map(|source| source.fingerprint()).collect();
        let work =
            self.effort.loader().map(|loader| move || schema::compare(new, earlier, rule, loader));
        answer(&mut self.comparisons, (new.fingerprint(), history, rule), work)
    }
}

fn answer<Q: Eq + Hash, A: Clone>(
    answers: &mut Answers<Q, A>,
    question: Q,
    work: Option<impl FnOnce() -> Result<A, InvalidSchema>>,
) -> Result<A, RegistryError> {
    let answer = match work {
        Some(work) => answers.entry(question).or_insert_with(work),
        None => answers.get(&question).ok_or(RegistryError::Unchecked)?,
    };
    Ok(answer.clone()?)
}
