use std::collections::{BTreeMap, HashSet};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_with::{DefaultOnNull, serde_as, skip_serializing_none};

use super::{
    CLOUDEVENTS, Deprecation, EventVersion, VersionRange,
    deprecation::Part,
    routing::{Address, Routing, Segment},
};
use crate::{
    Refusal,
    definition::Definition,
    registry::{MAX_NAME_BYTES, Subject},
    version_suffix,
};

/// A declared kind of event. Its name is also the subject of its first version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EventType {
    pub name: Subject,
    #[serde(flatten)]
    pub definition: EventTypeDefinition,
}

/// What a team says about an event type. Every field is optional.
#[serde_as]
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EventTypeDefinition {
    pub description: Option<String>,
    pub group: Option<String>,
    /// The envelope that its events come in.
    #[serde(default = "default_envelope")]
    pub envelope: String,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub versions: VersionRange,
    /// Other names that producers may send.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub aliases: Vec<String>,
    pub publisher: Option<String>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub consumers: Vec<String>,
    /// The version that a consumer reads, where it is not the lowest in the range.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub consumer_versions: BTreeMap<String, EventVersion>,
    pub routing: Option<Routing>,
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default)]
    pub deprecations: Vec<Deprecation>,
}

fn default_envelope() -> String {
    CLOUDEVENTS.to_owned()
}

impl EventType {
    /// Applies the rules that need no other state.
    pub fn new(name: &str, definition: EventTypeDefinition) -> Result<Self, Refusal> {
        let name = check_name(name).map_err(Refusal::InvalidDefinition)?;
        definition.check(&name).map_err(Refusal::InvalidDefinition)?;
        Ok(Self { name, definition })
    }

    /// The subject that holds the schemas of one version.
    pub fn subject(&self, version: EventVersion) -> String {
        version.append_to(&self.name)
    }

    /// The pieces of its routing key. Without routing, that is its name.
    pub fn key_segments(&self) -> Vec<Segment<'_>> {
        match &self.definition.routing {
            Some(routing) => routing.segments(&self.name),
            None => vec![Segment::Text(&self.name)],
        }
    }

    /// Where its events are published. `None` if it has no routing.
    pub(crate) fn address(&self) -> Option<Address<'_>> {
        Some(self.definition.routing.as_ref()?.address(&self.name))
    }

    pub fn is_published_by(&self, service: &str) -> bool {
        self.definition.publisher.iter().any(|publisher| is_same_name(publisher, service))
    }

    /// Whether the whole type is deprecated, and not only a version or an alias.
    pub fn is_deprecated(&self) -> bool {
        self.definition.deprecations.iter().any(|notice| notice.covers(Part::WholeType))
    }

    pub fn deprecates(&self, version: EventVersion) -> bool {
        self.definition.deprecations.iter().any(|notice| notice.covers(Part::Version(version)))
    }

    /// What a search looks in: the name, the aliases, the group and the description.
    pub fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        let EventTypeDefinition { aliases, group, description, .. } = &self.definition;
        let texts = aliases.iter().chain(group).chain(description).map(String::as_str);
        [&*self.name].into_iter().chain(texts)
    }

    /// Whether a deprecation that covers the part has reached its sunset.
    pub(crate) fn has_retired(&self, part: Part<'_>, today: Date) -> bool {
        let covering = self.definition.deprecations.iter().filter(|notice| notice.covers(part));
        covering.filter_map(|notice| notice.sunset).any(|sunset| sunset <= today)
    }
}

impl Definition for EventTypeDefinition {}

impl EventTypeDefinition {
    /// Keeps the rules, which compare these lists with each other, quick under the lock.
    const MAX_LIST_LENGTH: usize = 1000;

    fn check(&self, name: &str) -> Result<(), String> {
        let lengths = [self.aliases.len(), self.consumers.len(), self.deprecations.len()];
        if lengths.into_iter().any(|length| length > Self::MAX_LIST_LENGTH) {
            let limit = Self::MAX_LIST_LENGTH;
            return Err(format!(
                "aliases, consumers and deprecations hold at most {limit} entries"
            ));
        }
        self.versions.check()?;
        self.routing.iter().try_for_each(Routing::check)?;

        let mut names = HashSet::from([name]);
        for alias in &self.aliases {
            check_name(alias).map_err(|fault| format!("aliases: {fault}"))?;
            if !names.insert(alias) {
                return Err(format!("aliases: {alias} is a name of this type already"));
            }
        }
        self.check_consumers()?;
        let mut parts = HashSet::new();
        for deprecation in &self.deprecations {
            if deprecation.version.is_some() && deprecation.alias.is_some() {
                return Err("deprecations: one covers a version or an alias, not both".to_owned());
            }
            let mut texts = deprecation.successor.iter().chain(&deprecation.reason);
            if texts.any(|text| text.len() > MAX_NAME_BYTES) {
                // The successor and the reason are repeated in every verdict.
                return Err(format!("deprecations: a text has at most {MAX_NAME_BYTES} bytes"));
            }
            if !parts.insert(deprecation.part()) {
                return Err(format!("deprecations: {} is covered twice", deprecation.part()));
            }
        }
        Ok(())
    }
}

/// Whether two names of services or groups are the same. Letter case does not count.
pub fn is_same_name(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(other);
    }
    one.to_lowercase() == other.to_lowercase()
}

fn check_name(name: &str) -> Result<Subject, String> {
    if name.is_empty() || name.starts_with(':') || name.trim() != name {
        return Err(format!("{name:?} is empty, starts with a colon, or has a space at one end"));
    }
    if matches!(name, "." | "..") {
        return Err(format!("{name:?} cannot be a part of a URL"));
    }
    let subject = name.parse::<Subject>().map_err(|error| error.to_string())?;
    match version_suffix::split_lookalike(name) {
        Some((stem, version)) => Err(format!(
            "{name} ends in a version: declare {stem} without the suffix and give it version {version}"
        )),
        None => Ok(subject),
    }
}

/// Narrows a list of event types. Letter case does not count.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct TypeFilter {
    /// Text in the name, an alias, the group or the description.
    #[cfg_attr(feature = "openapi", param(example = "order"))]
    pub q: Option<String>,
    pub publisher: Option<String>,
    pub consumer: Option<String>,
}

impl TypeFilter {
    pub fn predicate(&self) -> impl Fn(&EventType) -> bool + use<> {
        let wanted = |text: &Option<String>| {
            text.as_ref().filter(|text| !text.is_empty()).map(|text| text.to_lowercase())
        };
        let [query, publisher, consumer] = [&self.q, &self.publisher, &self.consumer].map(wanted);
        move |found| {
            let mentions =
                |query: &String| found.texts().any(|text| text.to_lowercase().contains(query));
            publisher.as_ref().is_none_or(|service| found.is_published_by(service))
                && consumer.as_ref().is_none_or(|service| found.consumer_called(service).is_some())
                && query.as_ref().is_none_or(mentions)
        }
    }
}
