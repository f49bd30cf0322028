use std::sync::{Arc, LazyLock};

use eventry_schema::{Format, Import, Source};
use indexmap::IndexMap;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::{DefaultOnNull, serde_as, skip_serializing_none};

use super::pointer::Pointer;
use crate::{
    DecisionResult, Refusal,
    definition::Definition,
    registry::{Checks, Subject},
};

/// The name of the one built-in envelope.
pub const CLOUDEVENTS: &str = "cloudevents";

pub(crate) static BUILT_IN: LazyLock<Arc<Envelope>> = LazyLock::new(|| {
    let definition = serde_json::from_str(include_str!("cloudevents.json"));
    let envelope = Envelope::new(CLOUDEVENTS, definition.expect("the built-in envelope parses"));
    Arc::new(envelope.expect("the built-in envelope is valid"))
});

/// What a team says about the wrapper around its payloads.
#[serde_as]
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EnvelopeDefinition {
    pub description: Option<String>,
    /// `cloudevents` adds this schema to the CloudEvents rules and inherits their pointers.
    pub extends: Option<String>,
    /// The JSON Schema of the whole event.
    pub schema: Option<Value>,
    pub pointers: Option<Pointers>,
    /// A regular expression that the names of its event types must match.
    pub type_pattern: Option<String>,
    /// What `?normalize=true` puts at each pointer that the event leaves empty.
    #[serde_as(deserialize_as = "DefaultOnNull")]
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = HashMap<String, FieldDefault>))]
    pub defaults: IndexMap<Pointer, FieldDefault>,
}

impl Definition for EnvelopeDefinition {}

/// Where an event keeps its parts.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Pointers {
    /// Where the type's name is. The default is `/type`.
    pub r#type: Option<Pointer>,
    /// Where the payload is.
    pub payload: Option<Pointer>,
    /// Where the version is. Without this, the version is a `.v<N>` at the end of the type.
    pub version: Option<Pointer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum FieldDefault {
    Generate(Generator),
    /// The value at another pointer of the event.
    Copy(Pointer),
    Value(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub enum Generator {
    Uuid,
    Now,
}

/// [`Pointers`] with the defaults and the inherited ones filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub r#type: Pointer,
    pub payload: Pointer,
    pub version: Option<Pointer>,
}

/// A definition, made ready for use.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Envelope {
    pub name: String,
    #[serde(flatten)]
    pub definition: EnvelopeDefinition,
    #[serde(skip)]
    pub(crate) layout: Layout,
    /// The definition's own schema.
    #[serde(skip)]
    pub(crate) own_source: Arc<Source>,
    /// The definition's schema together with that of the envelope that it extends.
    #[serde(skip)]
    pub(crate) source: Arc<Source>,
    #[serde(skip)]
    type_pattern: Option<Result<Regex, regex::Error>>,
}

impl Envelope {
    /// Makes an envelope from input, under the rules that need no other state.
    pub fn new(name: &str, definition: EnvelopeDefinition) -> Result<Self, Refusal> {
        name.parse::<Subject>().map_err(|error| invalid(&error.to_string()))?;
        if definition.defaults.keys().any(Pointer::is_root) {
            return Err(invalid("defaults: a pointer must name a field"));
        }
        let envelope = Self::stored(name, definition)?;
        let Self { definition, layout, .. } = &envelope;
        let version_default = layout.version.as_ref().and_then(|at| definition.defaults.get(at));
        if version_default.is_some_and(|default| *default != FieldDefault::Value(1.into())) {
            return Err(invalid("defaults: an event without a version is checked as version 1"));
        }
        envelope.type_pattern()?;
        Ok(envelope)
    }

    /// Makes an envelope that was stored. The rules for input are not applied, since another
    /// release may have had other rules.
    pub fn stored(name: &str, definition: EnvelopeDefinition) -> Result<Self, Refusal> {
        let parent: Option<&Self> = match definition.extends.as_deref() {
            None => None,
            Some(CLOUDEVENTS) => Some(&BUILT_IN),
            Some(_) => return Err(invalid("extends: only cloudevents can be extended")),
        };

        let pointers = definition.pointers.clone().unwrap_or_default();
        let payload = pointers.payload.or(parent.map(|parent| parent.layout.payload.clone()));
        let layout = Layout {
            r#type: pointers.r#type.unwrap_or_else(|| Pointer::field("type")),
            payload: payload.ok_or_else(|| invalid("pointers.payload is missing"))?,
            version: pointers.version,
        };
        let type_pattern = definition.type_pattern.as_deref().map(Regex::new);

        let own_schema = definition.schema.as_ref().map_or("{}".to_owned(), Value::to_string);
        let own_source = Arc::new(Source::new(Format::Json, own_schema, Vec::new()));
        let source = match parent {
            Some(parent) => Arc::new(all_of(&parent.source, &own_source)),
            None => own_source.clone(),
        };
        Ok(Self { name: name.to_owned(), definition, layout, own_source, source, type_pattern })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn is_cloudevents(&self) -> bool {
        self.name == CLOUDEVENTS || self.definition.extends.is_some()
    }

    pub(crate) fn check_type_name(&self, name: &str, checks: &mut Checks) -> DecisionResult<()> {
        let Some(pattern) = self.type_pattern()? else { return Ok(()) };
        if checks.memoize((pattern.as_str(), name), || pattern.is_match(name))? {
            return Ok(());
        }
        Err(Refusal::InvalidDefinition(format!(
            "{name} does not match {pattern}, the typePattern of the envelope {}",
            self.name
        ))
        .into())
    }

    fn type_pattern(&self) -> Result<Option<&Regex>, Refusal> {
        let compiled = self.type_pattern.as_ref().map(Result::as_ref).transpose();
        compiled.map_err(|error| invalid(&format!("typePattern: {error}")))
    }
}

fn invalid(reason: &str) -> Refusal {
    Refusal::InvalidDefinition(reason.to_owned())
}

/// A schema that applies both schemas. They stay separate documents, so that each keeps its own
/// draft and its own `$ref`s.
fn all_of(parent: &Arc<Source>, own: &Arc<Source>) -> Source {
    let imports = [("parent.json", parent), ("own.json", own)];
    let schema = json!({ "allOf": imports.map(|(name, _)| json!({ "$ref": name })) });
    let imports =
        imports.map(|(name, source)| Import { name: name.into(), source: source.clone() });
    Source::new(Format::Json, schema.to_string(), imports.into())
}
