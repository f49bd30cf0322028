//! The rules for announcing and withdrawing an event type's deprecations.

use eventry_schema::Warning;
use jiff::ToSpan;

use super::Transaction;
use crate::{
    Refusal,
    events::{Deprecation, EventType, Part},
};

impl Transaction<'_> {
    /// Dates each deprecation, holds it to the notice period, and warns of withdrawn ones.
    pub(super) fn date_deprecations(
        &self,
        old: Option<&EventType>,
        new: &mut EventType,
    ) -> Result<Vec<Warning>, Refusal> {
        let announced = old.map_or(&[][..], |old| &old.definition.deprecations);
        let notice = self.settings.deprecation_notice_days;
        let days = notice.value;
        let earliest = self.today().saturating_add(i32::from(days).days());
        for deprecation in &mut new.definition.deprecations {
            let before = announced.iter().find(|before| before.part() == deprecation.part());
            deprecation.announced_at = before.map_or(Some(self.now), |before| before.announced_at);
            // A new type has no producers to warn, so a catalog always loads into a fresh registry.
            let Some(sunset) = deprecation.sunset.filter(|_| old.is_some()) else { continue };
            let is_sooner = before.and_then(|before| before.sunset).is_none_or(|was| sunset < was);
            if is_sooner && sunset < earliest {
                return Err(Refusal::InvalidDefinition(format!(
                    "the sunset of {} must be at least {days} days away, so {earliest} or later{}",
                    deprecation.part(),
                    notice.hint()
                )));
            }
        }
        let is_withdrawn = |before: &&Deprecation| {
            new.definition.deprecations.iter().all(|kept| kept.part() != before.part())
        };
        let warning = |before: &Deprecation| {
            let message = format!("the deprecation of {} is withdrawn", before.part());
            Warning::new("deprecation_withdrawn", message)
        };
        Ok(announced.iter().filter(is_withdrawn).map(warning).collect())
    }
}

/// Warns of each new deprecation of something that the type does not have, which reaches no
/// producer and may be a typo.
pub(super) fn unused_deprecations(old: Option<&EventType>, new: &EventType) -> Vec<Warning> {
    let announced = old.map_or(&[][..], |old| &old.definition.deprecations);
    let is_unused = |part: &Part| match *part {
        Part::WholeType => false,
        Part::Version(version) => !new.definition.versions.contains(version),
        Part::Alias(alias) => new.definition.aliases.iter().all(|known| known != alias),
    };
    let parts = new.definition.deprecations.iter().map(Deprecation::part).filter(is_unused);
    let is_new = |part: &Part| announced.iter().all(|before| before.part() != *part);
    let warning = |part| {
        let message = format!("{part} is deprecated, but the type does not accept it");
        Warning::new("deprecation_unused", message)
    };
    parts.filter(is_new).map(warning).collect()
}
