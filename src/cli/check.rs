//! `eventry check`: may one schema file follow another?

use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use eventry_core::validate::SchemaCache;
use eventry_schema::{
    Comparison, CompatibilityVerdict, Finding, Format, Level, Policy, Rule, Warning,
};
use serde::Serialize;
use strum::VariantNames;

use super::{
    exit_status::ExitStatus,
    folder,
    offline::MAX_FILE_BYTES,
    output::{BAD, Diagnostic, GOOD, Output, Severity},
};

#[derive(clap::Args)]
pub struct Args {
    /// The schema as it was: .json, .avsc or .proto
    old: PathBuf,

    /// The schema as it would be
    new: PathBuf,

    /// What the new schema is held to [default: EVENT for JSON Schema, otherwise BACKWARD]
    #[arg(long, env = "EVENTRY_LEVEL", ignore_case = true, value_parser = PossibleValuesParser::new(Rule::names()))]
    level: Option<String>,

    /// Whether a JSON Schema's producers may send properties that it does not declare (STRICT)
    #[arg(long, env = "EVENTRY_POLICY", ignore_case = true, default_value = "LENIENT")]
    #[arg(value_parser = PossibleValuesParser::new(Policy::VARIANTS))]
    policy: String,

    #[command(flatten)]
    output: Output,
}

impl Args {
    fn rule(&self, format: Format) -> anyhow::Result<Rule> {
        let policy = self.policy.parse()?;
        let rule = match self.level.as_deref().and_then(|name| Rule::named(name, policy)) {
            Some(rule) => rule,
            None if format == Format::Json => Rule::Event,
            None => Rule::Level(Level::Backward, policy),
        };
        ensure!(
            format == Format::Json || policy == Policy::Lenient,
            "--policy strict is for JSON Schema only"
        );
        ensure!(
            rule != Rule::Event || policy == Policy::Lenient,
            "the event rules are always lenient: give --policy strict a --level, such as BACKWARD"
        );
        Ok(rule)
    }
}

/// What `--format json` writes.
#[derive(Serialize)]
struct CheckReport<'a> {
    file: &'a str,
    verdict: CompatibilityVerdict,
    findings: Vec<Finding>,
    warnings: Vec<Warning>,
}

pub fn run(args: Args) -> anyhow::Result<ExitStatus> {
    let old = folder::read_schema_file(&args.old, MAX_FILE_BYTES)?;
    let new = folder::read_schema_file(&args.new, MAX_FILE_BYTES)?;
    let (rule, output) = (args.rule(new.format())?, args.output);
    let (old_file, file) = (&*args.old.to_string_lossy(), &*args.new.to_string_lossy());
    let comparison = eventry_schema::compare_submitted(
        (old_file, &old),
        (file, &new),
        rule,
        &SchemaCache::default(),
    )?;

    let report = |severity, path: &str, message: &str, example| {
        output.report(Diagnostic { severity, file, line: None, path, message, example });
    };
    for finding in &comparison.findings {
        let message = format!("{} [{}]", finding.message, finding.rule);
        report(Severity::Error, &finding.path, &message, finding.example.as_ref());
    }
    for warning in &comparison.warnings {
        report(Severity::Warning, "", &warning.message, None);
    }

    let verdict = comparison.verdict();
    let (status, style, word) = match verdict {
        CompatibilityVerdict::Compatible => (ExitStatus::Success, GOOD, "Compatible"),
        CompatibilityVerdict::Incompatible => (ExitStatus::Refused, BAD, "Incompatible"),
        CompatibilityVerdict::Unproven => (ExitStatus::Refused, BAD, "Not proven compatible"),
    };
    match rule {
        Rule::Event => {
            output.print_line(format_args!("{style}{word}{style:#} under the event rules"))
        }
        Rule::Level(level, _) => {
            output.print_line(format_args!("{style}{word}{style:#} under {level}"))
        }
    }
    let Comparison { findings, warnings, .. } = comparison;
    output.json(&CheckReport { file, verdict, findings, warnings });
    Ok(status)
}
