//! Warns of keywords that have no effect. JSON Schema ignores what it does not know, so a typo or
//! the wrong file would check nothing at all.

use serde_json::{Map, Value};

use crate::{InvalidSchema, Warning, json::wording::brief};

/// The keywords that constrain a value, in any draft.
const CONSTRAINTS: &str = "$ref $dynamicRef $recursiveRef additionalProperties allOf anyOf const \
    contains dependencies dependentRequired dependentSchemas enum exclusiveMaximum exclusiveMinimum \
    format if items maxItems maxLength maxProperties maximum minItems minLength minProperties \
    minimum multipleOf not oneOf pattern patternProperties prefixItems properties propertyNames \
    required type unevaluatedItems unevaluatedProperties uniqueItems";

const OTHERS: &str = "$anchor $comment $defs $id $schema additionalItems default definitions \
    deprecated description else examples id maxContains minContains then title";

const CODE: &str = "ignored_keyword";
const LATER_DRAFT: &str = "it belongs to a later draft, so name that draft in `$schema`";
const BESIDE_REFERENCE: &str = "up to draft 7 nothing counts beside a `$ref`, so put the `$ref` in \
    an `allOf`, or name a later draft in `$schema`";

/// Something in a schema that has no effect.
#[derive(PartialEq, Eq, Hash)]
pub enum Ignored<'a> {
    Unknown(&'a str),
    OfLaterDraft(&'a str),
    BesideReference(&'a str),
    /// A bound that is `null` or infinite, or the flag that makes an absent one exclusive.
    NoBound(&'a str),
    AmongProperties(&'a str),
}

impl Ignored<'_> {
    /// A warning, if it looks as if it was meant to have an effect.
    pub fn warning(&self) -> Option<Warning> {
        let (name, remedy) = match *self {
            Self::Unknown(name) if is_constraint(name) => (name, LATER_DRAFT.to_owned()),
            Self::Unknown(name) => (name, remedy_for_unknown(name)?),
            Self::OfLaterDraft(name) => (name, LATER_DRAFT.to_owned()),
            Self::BesideReference(name) => {
                (is_constraint(name).then_some(name)?, BESIDE_REFERENCE.to_owned())
            }
            Self::NoBound(name) => (name, "it sets no bound, so give it a number".to_owned()),
            Self::AmongProperties(name) => {
                (name, "among `properties` it needs a schema, not a string".to_owned())
            }
        };
        Some(Warning::new(CODE, format!("`{}` is ignored: {remedy}", brief(name))))
    }
}

/// A warning for a definition that cannot be read, and that nothing refers to.
pub fn definition(fault: InvalidSchema) -> Warning {
    Warning::new(CODE, format!("an unused definition is ignored: {fault}"))
}

fn is_constraint(name: &str) -> bool {
    CONSTRAINTS.split(' ').any(|known| known == name)
}

fn remedy_for_unknown(name: &str) -> Option<String> {
    if OTHERS.split(' ').any(|known| known == name) {
        return None;
    }
    let is_near = |known: &&str| {
        known.len() > 4
            && name.len().abs_diff(known.len()) <= 1
            && (known.eq_ignore_ascii_case(name) || strsim::osa_distance(known, name) == 1)
    };
    if name == "nullable" {
        return Some(r#"add "null" to `type`"#.to_owned());
    }
    Some(format!("did you mean `{}`?", CONSTRAINTS.split(' ').find(is_near)?))
}

/// A warning for an object that has keys, none of which is a keyword.
pub fn document(root: &Map<String, Value>) -> Option<Warning> {
    let mut keywords = CONSTRAINTS.split(' ').chain(OTHERS.split(' '));
    let first = root.keys().next().filter(|_| !keywords.any(|known| root.contains_key(known)))?;
    let message = format!(
        "it has `{}` but no JSON Schema keyword, so it accepts every payload: send the schema \
         itself, with nothing around it",
        brief(first)
    );
    Some(Warning::new(Warning::NO_KEYWORDS, message))
}
