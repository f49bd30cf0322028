//! The target's modes during an import and after it. The source's are never copied: at a cut-over
//! it is read-only, which the target must not become.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Context as _;
use eventry_core::registry::{Context, Mode, Subject};
use rayon::prelude::*;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    api::{call, delete, find, path},
    compare::abbreviate,
    contents::Contents,
    report::scope_name,
};
use crate::cli::remote::Remote;

/// The mode is text here, since the source may have one that Eventry does not know.
#[derive(Deserialize)]
struct ModeBody {
    mode: String,
}

pub struct Modes<'a> {
    target: &'a Remote,
    /// The mode that was in force in each context before the import.
    before: BTreeMap<Context, Mode>,
}

impl<'a> Modes<'a> {
    pub fn read(target: &'a Remote, contexts: &BTreeSet<Context>) -> anyhow::Result<Self> {
        let before =
            contexts.iter().map(|context| Ok((context.clone(), in_force(target, context)?)));
        Ok(Self { target, before: before.collect::<anyhow::Result<_>>()? })
    }

    pub fn enter_import(&self) -> anyhow::Result<()> {
        self.before.keys().try_for_each(|context| self.set(context, Mode::Import))
    }

    /// Puts each mode back, but ends an earlier run's `IMPORT` once the two sides agree.
    pub fn restore(
        &self,
        keep_import: bool,
        agree: bool,
    ) -> anyhow::Result<BTreeMap<Context, Mode>> {
        let mut modes = self.before.clone();
        for (context, mode) in &mut modes {
            if keep_import {
                *mode = Mode::Import;
            } else if agree && *mode == Mode::Import {
                *mode = Mode::Readwrite;
            }
            // A context that inherited its mode goes on doing so.
            if in_force(self.target, context)? != *mode {
                delete(self.target, &mode_path(context))?;
                self.set(context, *mode)?;
            }
        }
        Ok(modes)
    }

    /// Without `force`, entering `IMPORT` would erase the soft-deleted versions.
    fn set(&self, context: &Context, mode: Mode) -> anyhow::Result<()> {
        if in_force(self.target, context)? != mode {
            let path = format!("{}?force=true", mode_path(context));
            call(self.target, Method::PUT, &path, &json!({"mode": mode}))?.success::<Value>()?;
        }
        Ok(())
    }
}

fn mode_path(context: &Context) -> String {
    path("/mode", &context.subject(""))
}

fn in_force(target: &Remote, context: &Context) -> anyhow::Result<Mode> {
    let ModeBody { mode } = target.get(&format!("{}?defaultToGlobal=true", mode_path(context)))?;
    mode.parse().with_context(|| format!("the target is in the unknown mode {mode}"))
}

/// Gives these scopes of `copy` the modes that they have in `original`.
pub fn mirror(original: &Remote, copy: &Remote, scopes: BTreeSet<Subject>) -> anyhow::Result<()> {
    scopes.into_par_iter().try_for_each(|scope| {
        let (route, is_context) = (path("/mode", &scope), scope.name().is_empty());
        let found = find(original, &format!("{route}?defaultToGlobal={is_context}"))?;
        if let Some(ModeBody { mode }) = found {
            let route = format!("{route}?force=true");
            call(copy, Method::PUT, &route, &json!({"mode": mode}))?.success::<Value>()?;
        }
        Ok(())
    })
}

/// A note on the source's modes, if it has set any. A key may well be barred from reading them.
pub fn note_on_source(source: &Remote, desired: &Contents) -> Option<String> {
    let set = desired.scopes().into_par_iter().filter_map(|scope| {
        let ModeBody { mode } = find(source, &path("/mode", &scope)).ok()??;
        (mode.parse() != Ok(Mode::Readwrite)).then(|| format!("{} is {mode}", scope_name(&scope)))
    });
    let set: Vec<_> = set.collect();
    (!set.is_empty()).then(|| format!("the source's modes are not copied: {}", abbreviate(&set)))
}
