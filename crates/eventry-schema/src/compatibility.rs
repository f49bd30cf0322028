//! Checks a new schema against earlier ones. Each format decides what breaks within it.

use std::sync::Arc;

use super::{
    Comparison, Direction, Finding, FindingRule, Format, InvalidSchema, Level, Loader, Rule,
    Schema, Source, avro, json, protobuf,
};

/// A comparison names at most this many earlier schemas that cannot be analysed.
const MAX_UNANALYSABLE: usize = 10;

/// Judges `new` as the successor of `earlier`, which is newest first. It stops at the first earlier
/// schema that it conflicts with. An error is a fault of the new schema, never of an earlier one.
pub fn compare(
    new: &Source,
    earlier: &[Arc<Source>],
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    // Most comparisons need few of the earlier schemas, so all are parsed only after a failure.
    compare_usable(new, earlier, rule, loader)
        .or_else(|_| compare_skipping_unanalysable(new, earlier, rule, loader))
}

/// Compares with the earlier schemas that can be parsed, and reports the others that the rule asks about.
fn compare_skipping_unanalysable(
    new: &Source,
    earlier: &[Arc<Source>],
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    loader.load(new)?;
    let is_transitive = !matches!(rule, Rule::Level(level, _) if !level.is_transitive());
    let (mut usable, mut faults) = (Vec::new(), Vec::new());
    for (against, source) in earlier.iter().enumerate() {
        let fault = loader.load(source).err().filter(|_| source.format() == new.format());
        match fault {
            Some(fault) if is_transitive || against == 0 => {
                let message = format!("the stored schema cannot be analysed: {fault}");
                let finding = Finding::new(FindingRule::Unanalysable, "", message);
                faults.push(Finding { against, ..finding });
            }
            // Otherwise an older schema would stand in for the latest.
            None if is_transitive || faults.is_empty() => usable.push(against),
            _ => {}
        }
    }
    let sources: Vec<_> = usable.iter().map(|&position| earlier[position].clone()).collect();
    let mut comparison = compare_usable(new, &sources, rule, loader)?;
    comparison.findings.iter_mut().for_each(|finding| finding.against = usable[finding.against]);
    comparison.equivalent &= faults.is_empty();
    comparison.findings.extend(faults.into_iter().take(MAX_UNANALYSABLE));
    Ok(comparison)
}

fn compare_usable(
    new: &Source,
    earlier: &[Arc<Source>],
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    let level = match rule {
        Rule::Level(level, _) => level,
        Rule::Event
            if new.format() == Format::Json
                || !earlier.is_empty() && earlier[0].format() == Format::Json =>
        {
            Level::BackwardTransitive
        }
        Rule::Event => return Err(InvalidSchema("the event rules are for JSON Schema".to_owned())),
    };
    let versions_to_check = match level {
        Level::None => 0,
        _ if level.is_transitive() => earlier.len(),
        _ => earlier.len().min(1),
    };
    let same_format = earlier.iter().take_while(|old| old.format() == new.format()).count();
    let mut comparison = match new.format() {
        // JSON Schema's history rule looks further back than the level does, so it gets them all.
        Format::Json => json::compare(new, &earlier[..same_format], rule, loader)?,
        _ => compare_in_pairs(new, &earlier[..same_format.min(versions_to_check)], level, loader)?,
    };
    if same_format < versions_to_check && comparison.findings.iter().all(|finding| finding.waivable)
    {
        let [old, new] = [&*earlier[same_format], new].map(|source| source.format().name());
        let finding = Finding::new(
            FindingRule::FormatChanged,
            "",
            format!("the schema type changed from {old} to {new}"),
        );
        comparison.findings.push(Finding { against: same_format, ..finding });
    }
    Ok(comparison)
}

/// Compares two schemas as they were written, each with the name that an error gives it. The
/// warnings include the new schema's own.
pub fn compare_submitted(
    old: (&str, &Source),
    new: (&str, &Source),
    rule: Rule,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    let load = |(name, written): (&str, &Source),
                load: &dyn Fn(&Source) -> Result<Arc<Schema>, InvalidSchema>| {
        let loaded = super::render(written, false).and_then(|text| {
            let source = Source::new(written.format(), text, written.imports().to_vec());
            Ok((load(&source)?, Arc::new(source)))
        });
        loaded.map_err(|InvalidSchema(fault)| InvalidSchema(format!("in `{name}`: {fault}")))
    };
    let (_, old) = load(old, &|source| loader.load(source))?;
    let (parsed, new) = load(new, &|source| loader.load_once(source))?;
    let comparison = compare(&new, &[old], rule, loader)?;
    Ok(Comparison { warnings: [parsed.warnings(), &comparison.warnings].concat(), ..comparison })
}

fn compare_in_pairs(
    new: &Source,
    earlier: &[Arc<Source>],
    level: Level,
    loader: &dyn Loader,
) -> Result<Comparison, InvalidSchema> {
    let new = loader.load(new)?;
    for (against, old) in earlier.iter().enumerate() {
        let old = loader.load(old)?;
        let breaks = |direction: &Direction| match (&*new, &*old) {
            (Schema::Avro(new), Schema::Avro(old)) => avro::breaking_changes(new, old, *direction),
            (Schema::Protobuf(new), Schema::Protobuf(old)) => {
                protobuf::breaking_changes(new, old, *direction)
            }
            _ => unreachable!("the formats were compared first"),
        };
        let mut findings = Vec::new();
        for finding in level.directions().iter().flat_map(breaks) {
            let finding = Finding { against, ..finding };
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
        if !findings.is_empty() {
            return Ok(Comparison { findings, ..Comparison::default() });
        }
    }
    Ok(Comparison::default())
}
