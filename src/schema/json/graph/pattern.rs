use std::sync::{Arc, LazyLock};

use jsonschema::json::{Json as _, JsonText};
use quick_cache::{Weighter, sync::Cache};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::json;

use crate::schema::{
    InvalidSchema,
    json::{
        options::{self, Validator},
        wording::brief,
    },
};

const MAX_BYTES: usize = 32 << 10;
const BASE_WEIGHT: usize = 4 << 10;
const WEIGHT_PER_STATE: usize = 32;
const CACHE_WEIGHT: u64 = 16 << 20;

/// Compiling one pattern costs more than the rest of a schema, and revisions repeat them.
static COMPILED: LazyLock<Cache<String, Arc<Pattern>, ByWeight>> =
    LazyLock::new(|| Cache::with_weighter(1024, CACHE_WEIGHT, ByWeight));

/// An ECMA-262 regular expression that is known to compile.
pub struct Pattern {
    text: String,
    validator: Validator,
    weight: usize,
}

impl Pattern {
    pub fn compile(text: &str) -> Result<Arc<Self>, InvalidSchema> {
        let refuse = |why: &str| InvalidSchema(format!("the pattern `{}` {why}", brief(text)));
        if text.len() > MAX_BYTES {
            return Err(refuse(&format!("is longer than the limit of {MAX_BYTES} bytes")));
        }
        COMPILED.get_or_insert_with(text, || {
            let validator = options::compile(&json!({ "pattern": text })).map_err(|_| {
                refuse("is not an ECMA-262 regular expression, or is too large to compile")
            })?;
            let weight = states(text).saturating_mul(WEIGHT_PER_STATE).saturating_add(BASE_WEIGHT);
            Ok(Arc::new(Self { text: text.to_owned(), validator, weight }))
        })
    }

    /// Only if it is compiled already.
    pub fn recall(text: &str) -> Result<Arc<Self>, InvalidSchema> {
        COMPILED.get(text).ok_or_else(|| InvalidSchema("a pattern is not compiled yet".to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Roughly the bytes that it compiles to, which the time to compile it follows.
    pub fn weight(&self) -> usize {
        self.weight
    }

    pub fn matches(&self, string: &str) -> bool {
        let buffer = &mut Default::default();
        JsonText::with_string_node(buffer, string, |node| self.validator.is_valid(node))
    }
}

/// An estimate of the automaton's size, in which a look-around counts as a plain group.
fn states(pattern: &str) -> usize {
    let groups = ["(?=", "(?!", "(?<=", "(?<!"];
    let plain = groups.iter().fold(pattern.to_owned(), |text, group| text.replace(group, "(?:"));
    let translated = jsonschema_regex::to_rust_regex(&plain).ok();
    let parsed = translated.and_then(|translated| regex_syntax::parse(&translated).ok());
    // What remains has back-references, and is taken to be large.
    parsed.map_or(pattern.len() * 256, |hir| states_of(&hir))
}

fn states_of(hir: &Hir) -> usize {
    let inner = hir.kind().subs().iter().map(states_of).fold(0, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Repetition(times) => {
            inner.saturating_mul(times.max.unwrap_or(times.min).max(1) as usize)
        }
        _ => inner.saturating_add(1),
    }
}

#[derive(Clone)]
struct ByWeight;

impl Weighter<String, Arc<Pattern>> for ByWeight {
    fn weight(&self, _: &String, pattern: &Arc<Pattern>) -> u64 {
        pattern.weight as u64
    }
}
