//! The target's modes during an import and after it. The source's are never copied: at a cut-over
//! it is read-only, which the target must not become.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::{
    api::{call, delete, find, path},
    compare::some_of,
    contents::Contents,
};
use crate::{cli::remote::Remote, registry::Context};

const IMPORT: &str = "IMPORT";
const READWRITE: &str = "READWRITE";

#[derive(Deserialize)]
struct ModeBody {
    mode: String,
}

pub struct Modes<'a> {
    target: &'a Remote,
    /// What was in force in each context.
    before: BTreeMap<Context, String>,
}

impl<'a> Modes<'a> {
    pub fn read(target: &'a Remote, contexts: &BTreeSet<Context>) -> anyhow::Result<Self> {
        let before = contexts.iter().map(|it| Ok((it.clone(), in_force(target, it)?)));
        Ok(Self { target, before: before.collect::<anyhow::Result<_>>()? })
    }

    pub fn enter_import(&self) -> anyhow::Result<()> {
        self.before.keys().try_for_each(|context| self.set(context, IMPORT))
    }

    /// Puts each mode back, but ends an earlier run's `IMPORT` once the two sides agree.
    pub fn settle(
        &self,
        keep_import: bool,
        agree: bool,
    ) -> anyhow::Result<BTreeMap<Context, String>> {
        let mut modes = self.before.clone();
        for (context, mode) in &mut modes {
            if keep_import {
                IMPORT.clone_into(mode);
            } else if agree && mode == IMPORT {
                READWRITE.clone_into(mode);
            }
            // A context that inherited its mode goes on doing so.
            if in_force(self.target, context)? != *mode {
                delete(self.target, &mode_path(context))?;
                self.set(context, mode)?;
            }
        }
        Ok(modes)
    }

    /// Without `force`, entering `IMPORT` would erase the soft-deleted versions.
    fn set(&self, context: &Context, mode: &str) -> anyhow::Result<()> {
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

fn in_force(target: &Remote, context: &Context) -> anyhow::Result<String> {
    Ok(target.get::<ModeBody>(&format!("{}?defaultToGlobal=true", mode_path(context)))?.mode)
}

/// A note on the source's modes, if it has set any. A key may well be barred from reading them.
pub fn not_copied(source: &Remote, wanted: &Contents) -> Option<String> {
    let set = wanted.scopes().into_par_iter().filter_map(|scope| {
        let ModeBody { mode } = find(source, &path("/mode", &scope)).ok()??;
        let scope = if scope.is_empty() { "the default context" } else { &scope };
        (mode != READWRITE).then(|| format!("{scope} is {mode}"))
    });
    let set: Vec<_> = set.collect();
    (!set.is_empty()).then(|| format!("the source's modes are not copied: {}", some_of(&set)))
}
