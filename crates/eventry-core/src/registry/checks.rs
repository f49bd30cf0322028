use std::{
    any::{Any, TypeId},
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
    sync::Arc,
};

use eventry_schema::{
    Comparison, Fingerprint, Identity, InvalidSchema, Loader, MatchKey, Rule, SentSchema, Source,
    Warning,
};

use super::{
    RegistryError,
    rendering::{Rendering, RenderingCache},
};
use crate::{DecisionResult, NeedsSlowCheck};

/// The slow part of a decision: rendering, parsing and comparing schemas.
///
/// A decision is cheap apart from these, so it can be made more than once. Answers are recorded
/// under the content that they are about, and a question that is new and beyond the present
/// [`Effort`] ends the decision in [`NeedsSlowCheck`]. So the work is done off the lock,
/// and under the lock the same decision only replays it: if anything that a check read has changed
/// in between, its question is a new one.
#[derive(Default)]
pub struct Checks {
    pub effort: Effort,
    rendering_cache: Option<Arc<RenderingCache>>,
    /// The size of the texts that have been asked about, which bounds what is done quickly.
    bytes_seen: usize,
    renderings: Answers<(Fingerprint, bool), Rendering>,
    parses: Answers<Fingerprint, Parsed>,
    fields: Answers<Fingerprint, Vec<String>>,
    keys: Answers<(Fingerprint, Fingerprint, bool), Vec<MatchKey>>,
    comparisons: Answers<(Fingerprint, Vec<Fingerprint>, Rule), Comparison>,
    others: HashMap<Fingerprint, Arc<dyn Any + Send + Sync>>,
}

/// What parsing a usable schema has found.
#[derive(Clone)]
pub struct Parsed {
    pub warnings: Vec<Warning>,
    pub strict_faults: Vec<InvalidSchema>,
}

/// How much work [`Checks`] may do for a question that it has not answered yet.
#[derive(Default)]
pub enum Effort {
    /// No work at all, as under the write lock.
    Replay,
    /// Only what takes less time than handing it to another thread would: a few small texts are
    /// rendered.
    #[default]
    Quick,
    /// Any work, with parsed schemas from this loader.
    Full(Arc<dyn Loader + Send + Sync>),
}

impl Effort {
    fn loader(&self) -> Option<&dyn Loader> {
        match self {
            Self::Full(loader) => Some(&**loader),
            Self::Replay | Self::Quick => None,
        }
    }
}

const QUICK_BYTES: usize = 32 << 10;

type Answers<Q, A> = HashMap<Q, Result<A, InvalidSchema>>;

impl Checks {
    /// Checks that share their renderings with those of other decisions.
    pub fn with_cache(cache: Arc<RenderingCache>) -> Self {
        Self { rendering_cache: Some(cache), ..Self::default() }
    }

    pub(super) fn render(
        &mut self,
        submitted: &Arc<Source>,
        normalize: bool,
    ) -> DecisionResult<Rendering, RegistryError> {
        let question = (submitted.fingerprint(), normalize);
        if let Entry::Vacant(unasked) = self.renderings.entry(question) {
            let is_among_the_first = self.bytes_seen <= QUICK_BYTES;
            self.bytes_seen = self.bytes_seen.saturating_add(submitted.bytes());
            if (is_among_the_first || self.effort.loader().is_some())
                && let Some(cache) = &self.rendering_cache
                && let Some(known) = cache.get(submitted, normalize)
            {
                unasked.insert(Ok(known));
            }
        }
        let renders = self.is_quick_and_small() || self.effort.loader().is_some();
        let render = || match &self.rendering_cache {
            Some(cache) => cache.render(submitted, normalize),
            None => Rendering::of(submitted, normalize),
        };
        answer(&mut self.renderings, question, renders.then_some(render))
    }

    fn is_quick_and_small(&self) -> bool {
        matches!(self.effort, Effort::Quick) && self.bytes_seen <= QUICK_BYTES
    }

    /// Confirms that the source is a usable schema.
    pub fn parse(&mut self, source: &Source) -> DecisionResult<Parsed, RegistryError> {
        Ok(self.try_parse(source)??)
    }

    fn try_parse(
        &mut self,
        source: &Source,
    ) -> Result<Result<Parsed, InvalidSchema>, NeedsSlowCheck> {
        let parse = |loader: &dyn Loader| {
            let schema = loader.load_once(source)?;
            Ok(Parsed {
                warnings: schema.warnings().to_vec(),
                strict_faults: schema.strict_faults(),
            })
        };
        recorded(
            &mut self.parses,
            source.fingerprint(),
            self.effort.loader().map(|loader| || parse(loader)),
        )
    }

    /// Says why the source cannot be analysed, if it cannot.
    pub fn fault(&mut self, source: &Source) -> Result<Option<InvalidSchema>, NeedsSlowCheck> {
        Ok(self.try_parse(source)?.err())
    }

    /// Confirms that a schema's fields pass `validateFields`, and gives their names.
    pub fn fields(&mut self, source: &Source) -> DecisionResult<Vec<String>, RegistryError> {
        let list = |loader: &dyn Loader| {
            let schema = loader.load(source)?;
            schema.field_fault().map_or_else(|| Ok(schema.field_names()), Err)
        };
        answer(
            &mut self.fields,
            source.fingerprint(),
            self.effort.loader().map(|loader| || list(loader)),
        )
    }

    /// A stored schema's identity, if it can be analysed. The source itself records the answer.
    pub(super) fn identity(&self, source: &Source) -> Result<Option<Identity>, NeedsSlowCheck> {
        match self.effort.loader() {
            Some(loader) => Ok(Identity::of(source, loader)),
            None => Identity::known(source).ok_or(NeedsSlowCheck),
        }
    }

    /// The keys that find a submitted schema among stored ones, the closest first.
    pub(super) fn keys(
        &mut self,
        sent: &SentSchema,
        rendered: &Source,
    ) -> DecisionResult<Vec<MatchKey>, RegistryError> {
        let question = (sent.source.fingerprint(), rendered.fingerprint(), sent.normalize);
        let work = self.effort.loader().map(|loader| || Ok(sent.keys(rendered, loader)));
        answer(&mut self.keys, question, work)
    }

    /// Records any other slow work, whose answer depends on nothing but `question`.
    pub fn memoize<A: Clone + Send + Sync + 'static>(
        &mut self,
        question: impl Hash,
        work: impl FnOnce() -> A,
    ) -> Result<A, NeedsSlowCheck> {
        let question = Fingerprint::of((TypeId::of::<A>(), question));
        let work = self.effort.loader().map(|_| || Arc::new(work()) as Arc<dyn Any + Send + Sync>);
        let answer = recorded(&mut self.others, question, work)?;
        Ok(answer.downcast_ref::<A>().expect("its type is a part of the question").clone())
    }

    /// Judges `new` as the successor of `earlier`, which is newest first.
    pub fn compare(
        &mut self,
        new: &Source,
        earlier: &[Arc<Source>],
        rule: Rule,
    ) -> DecisionResult<Comparison, RegistryError> {
        if earlier.is_empty() {
            return Ok(Comparison::default());
        }

        let work = self
            .effort
            .loader()
            .map(|loader| move || eventry_schema::compare(new, earlier, rule, loader));
        answer(&mut self.comparisons, (new.fingerprint(), fingerprints(earlier), rule), work)
    }
}

fn fingerprints(sources: &[Arc<Source>]) -> Vec<Fingerprint> {
    sources.iter().map(|source| source.fingerprint()).collect()
}

fn answer<Q: Eq + Hash, A: Clone>(
    answers: &mut Answers<Q, A>,
    question: Q,
    work: Option<impl FnOnce() -> Result<A, InvalidSchema>>,
) -> DecisionResult<A, RegistryError> {
    Ok(recorded(answers, question, work)??)
}

/// Gives the recorded answer. A new question is worked out if there is `work` to do it.
fn recorded<Q: Eq + Hash, A: Clone>(
    answers: &mut HashMap<Q, A>,
    question: Q,
    work: Option<impl FnOnce() -> A>,
) -> Result<A, NeedsSlowCheck> {
    match work {
        Some(work) => Ok(answers.entry(question).or_insert_with(work).clone()),
        None => answers.get(&question).cloned().ok_or(NeedsSlowCheck),
    }
}
