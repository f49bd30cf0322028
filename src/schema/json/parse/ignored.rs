//! JSON Schema ignores what it does not know, so a typo or the wrong file checks nothing at all.

use serde_json::{Map, Value};

use crate::schema::{Warning, json::wording::brief};

/// The keywords that constrain a value, in any draft.
const CONSTRAINTS: &str = "$ref $dynamicRef $recursiveRef additionalProperties allOf anyOf const \
    contains dependencies dependentRequired dependentSchemas enum exclusiveMaximum exclusiveMinimum \
    format if items maxItems maxLength maxProperties maximum minItems minLength minProperties \
    minimum multipleOf not oneOf pattern patternProperties prefixItems properties propertyNames \
    required type unevaluatedItems unevaluatedProperties uniqueItems";

const OTHERS: &str = "$anchor $comment $defs $id $schema additionalItems default definitions \
    deprecated description else examples id maxContains minContains then title";

/// A warning for a keyword that had no effect, if it looks as if it was meant to have one.
pub fn keyword(name: &str) -> Option<Warning> {
    if OTHERS.split(' ').any(|known| known == name) {
        return None;
    }
    let is_near = |known: &&str| {
        known.len() > 4
            && name.len().abs_diff(known.len()) <= 1
            && (known.eq_ignore_ascii_case(name) || strsim::osa_distance(known, name) == 1)
    };
    let remedy = if CONSTRAINTS.split(' ').any(|known| known == name) {
        "it belongs to a later draft, so name that draft in `$schema`".to_owned()
    } else if name == "nullable" {
        r#"add "null" to `type`"#.to_owned()
    } else {
        format!("did you mean `{}`?", CONSTRAINTS.split(' ').find(is_near)?)
    };
    Some(Warning::new("ignored_keyword", format!("`{}` is ignored: {remedy}", brief(name))))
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
