//! Refusing an option that would have no effect. Clap's own rules count variables too, and those are
//! set once for many commands: a CI job that plans with no server still has `EVENTRY_URL`.

use anyhow::ensure;
use clap::{ArgMatches, parser::ValueSource};

pub fn refuse_unused(matches: &ArgMatches) -> anyhow::Result<()> {
    match matches.subcommand() {
        Some(("plan", options)) if !options.contains_id("against") => {
            let reason = "without --against, since a server has its own setting";
            refuse_typed(options, &["deprecation_notice_days"], reason)
        }
        Some(("plan", options)) => {
            let reason = "with --against or EVENTRY_AGAINST, which calls no server";
            refuse_typed(options, &["url", "key"], reason)
        }
        Some(("validate", options)) if options.contains_id("catalog") => {
            let reason = "with --catalog or EVENTRY_CATALOG, which calls no server";
            refuse_typed(options, &["url", "key"], reason)
        }
        _ => Ok(()),
    }
}

fn refuse_typed(options: &ArgMatches, names: &[&str], reason: &str) -> anyhow::Result<()> {
    for name in names {
        let is_typed = options.value_source(name) == Some(ValueSource::CommandLine);
        ensure!(!is_typed, "--{} has no effect {reason}", name.replace('_', "-"));
    }
    Ok(())
}
