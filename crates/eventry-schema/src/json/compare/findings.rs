//! The path and the sentence for a break: what changed, as the schema's author would say it.

use std::collections::HashSet;

use jsonschema::json::{Array as _, Node as _, Object as _};
use serde_json::Value;

use super::witness::Witness;
use crate::{
    Direction, Finding, FindingRule,
    json::{
        Document, Node,
        budget::Exhausted,
        declared::{Case, Position, Step},
        graph::{Assertion, Graph, Keyword, Subschema, Types},
        number::Decimal,
        search::Constraint,
        text_of,
        validate::{Judge, Reason},
        wording::{brief, contrasted, listed},
    },
    pointer::unescaped,
};

pub const LENIENT_HINT: &str = "; compatibilityPolicy LENIENT takes such fields not to be sent";

/// Where a break is, and what the writer says there.
struct BreakSite<'g, 'v> {
    /// A JSON Pointer, with `*` for any element of an array and for any key of a map.
    path: String,
    /// The witness's value at that path, or `None` if the field is missing.
    value: Option<Node<'v>>,
    writer: Case<'g>,
    is_declared: bool,
}

pub fn describe(witness: &Witness<'_>, reason: &Reason, direction: Direction) -> (String, String) {
    let (writer, reader) = (&witness.claim.writer.graph, &witness.claim.reader.graph);
    let document = Document::parse(witness.text.as_bytes()).expect("a confirmed payload is JSON");
    let judges = [writer, reader].map(|graph| Judge::new(graph, witness.budget));
    let site = find_site(&judges, document.root(), &reason.violation.path).ok();
    let change = site
        .as_ref()
        .and_then(|site| change(site, &reader[reason.by], &reason.violation.keyword, direction));
    let message = match (change, direction) {
        (Some(change), Direction::Backward) => change,
        (Some(change), Direction::Forward) => {
            format!("{change}, so readers of the earlier schema reject some new payloads")
        }
        (None, _) => {
            let (writer, reader) = direction.writer_and_reader("new", "earlier");
            format!(
                "the {reader} schema rejects what the {writer} one allows: {}",
                reason.violation.message
            )
        }
    };
    (site.map_or_else(|| reason.violation.path.clone(), |site| site.path), message)
}

/// Follows a pointer through the payload and both schemas.
fn find_site<'g, 'v>(
    judges: &[Judge<'g>; 2],
    payload: Node<'v>,
    pointer: &str,
) -> Result<BreakSite<'g, 'v>, Exhausted> {
    let case_at = |side: usize, position: &Position, value: Option<Node<'_>>| match value {
        Some(value) => Ok(judges[side].cases(position, value)?.swap_remove(0)),
        None => position.merged(judges[side].graph, judges[side].budget),
    };
    let root = Position::of(Graph::ROOT);
    let mut reader = case_at(1, &root, Some(payload))?;
    let writer = case_at(0, &root, Some(payload))?;
    let mut site =
        BreakSite { path: String::new(), value: Some(payload), writer, is_declared: true };
    for token in pointer.split('/').skip(1) {
        let key = unescaped(token).into_owned();
        let (step, shown) = match (site.value.and_then(|value| value.as_array()), key.parse()) {
            (Some(array), Ok(index)) => {
                site.value = array.elements().nth(index);
                let is_in_tuple = index < site.writer.tuple_len().max(reader.tuple_len());
                (Step::Index(index), if is_in_tuple { token } else { "*" })
            }
            _ => {
                site.value = site.value.and_then(|value| value.as_object()?.get(&key));
                site.is_declared &= !site.writer.is_record() || site.writer.declares(&key);
                let is_named = site
                    .writer
                    .all()
                    .chain(reader.all())
                    .flat_map(Subschema::names)
                    .any(|name| name == key);
                (Step::Key(&key), if is_named { token } else { "*" })
            }
        };
        site.path = format!("{}/{shown}", site.path);
        site.writer = case_at(0, &site.writer.child(step), site.value)?;
        reader = case_at(1, &reader.child(step), site.value)?;
    }
    Ok(site)
}

fn change(
    site: &BreakSite,
    reader: &Subschema,
    keyword: &str,
    direction: Direction,
) -> Option<String> {
    let tense =
        |backward, forward| if direction == Direction::Backward { backward } else { forward };
    let allowed = |what: &str| format!("{what} {} allowed", tense("is no longer", "is now"));
    let is_forbidden =
        matches!(keyword, "properties" | "additionalProperties" | "unevaluatedProperties");
    match (keyword, site.value) {
        ("required", _) => Some(format!("the field is {} required", tense("now", "no longer"))),
        _ if !site.is_declared && is_forbidden && site.path.ends_with("/*") => {
            Some(format!("{}{LENIENT_HINT}", allowed("an undeclared field")))
        }
        _ if !site.is_declared => {
            let (writer, reader) = direction.writer_and_reader("new", "earlier");
            let verb = if is_forbidden { "forbids" } else { "constrains" };
            Some(format!(
                "the {reader} schema {verb} this field, which the {writer} one leaves open without \
                 declaring it{LENIENT_HINT}"
            ))
        }
        _ if is_forbidden && site.path.ends_with("/*") => {
            Some(allowed("a field of any other name"))
        }
        _ if is_forbidden => Some(allowed("the field")),
        ("items" | "unevaluatedItems", _) => Some(allowed("the item")),
        ("type", Some(value)) if reader.types.includes(Types::of(&value)) => {
            Some(allowed(&format!("a value of type {}", Types::of(&value))))
        }
        ("type", _) => {
            let (new, old) = direction.writer_and_reader(site.writer.types(), reader.types);
            Some(format!("the type changed from {old} to {new}"))
        }
        ("enum" | "const", Some(value)) => {
            let own = site.writer.applied().find_map(Subschema::listed_values);
            Some(match (own, reader.listed_values()) {
                (Some(own), Some(theirs)) => match &missing(own, theirs)[..] {
                    [only] => allowed(&format!("the value {}", brief(only))),
                    lost => format!(
                        "the values {} {} allowed",
                        listed(lost.iter()),
                        tense("are no longer", "are now")
                    ),
                },
                (None, Some(theirs)) => {
                    format!(
                        "the value is {} limited to {}",
                        tense("now", "no longer"),
                        listed(theirs.iter())
                    )
                }
                _ => allowed(&format!("the value {}", brief(text_of(value)))),
            })
        }
        _ => constraint_change(site, reader.assertion(keyword.parse().ok()?)?, direction),
    }
}

fn missing<'v>(ours: &'v [Value], theirs: &[Value]) -> Vec<&'v Value> {
    let theirs: HashSet<_> = theirs.iter().collect();
    ours.iter().filter(|value| !theirs.contains(value)).collect()
}

fn constraint_change(site: &BreakSite, asked: &Assertion, direction: Direction) -> Option<String> {
    let mut own = site.writer.applied().flat_map(|schema| &schema.assertions);
    let own = own.find(|own| noun(own.keyword) == noun(asked.keyword));
    let (new, old) = direction.writer_and_reader(own, Some(asked));
    let noun = noun(asked.keyword);
    let shown = |assertion: &Assertion| match (&assertion.value, assertion.keyword) {
        (Value::String(text), _) => format!("`{}`", brief(text)),
        (_, Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum) => {
            format!("{} (exclusive)", assertion.value_text())
        }
        _ => assertion.value_text(),
    };
    Some(match (old, new) {
        (None, _) if asked.keyword == Keyword::UniqueItems => {
            "the items must now be unique".to_owned()
        }
        (_, None) if asked.keyword == Keyword::UniqueItems => "the items may now repeat".to_owned(),
        (Some(old), Some(new)) => {
            let order = |assertion: &Assertion| {
                assertion.value.is_number().then(|| Decimal::parse(&assertion.value_text()))
            };
            let verb = match (order(old), order(new)) {
                (old, new) if old == new => "changed",
                _ if asked.keyword == Keyword::MultipleOf => "changed",
                (old, new) if old < new => "rose",
                _ => "fell",
            };
            let [old, new] = match old.value.as_str().zip(new.value.as_str()) {
                Some((old, new)) => contrasted(old, new).map(|text| format!("`{text}`")),
                None => [old, new].map(shown),
            };
            format!("the {noun} {verb} from {old} to {new}")
        }
        (None, new) => format!("the {noun} {} was added", shown(new?)),
        (old, None) => format!("the {noun} {} was removed", shown(old?)),
    })
}

fn noun(keyword: Keyword) -> &'static str {
    match keyword {
        Keyword::Minimum | Keyword::ExclusiveMinimum => "minimum",
        Keyword::Maximum | Keyword::ExclusiveMaximum => "maximum",
        Keyword::MinLength => "minimum length",
        Keyword::MaxLength => "maximum length",
        Keyword::MinItems => "minimum number of items",
        Keyword::MaxItems => "maximum number of items",
        Keyword::MinProperties => "minimum number of fields",
        Keyword::MaxProperties => "maximum number of fields",
        Keyword::MultipleOf => "divisor (`multipleOf`)",
        other => other.name(),
    }
}

/// The sentence for a failure of the reader's that the search could neither show nor rule out.
pub fn undecided(failure: &Constraint<'_>, direction: Direction, over_budget: bool) -> String {
    let (writer, reader) = direction.writer_and_reader("new", "earlier");
    let demand = match failure {
        Constraint::Violates(schema, keyword) => schema
            .assertion(*keyword)
            .map(|assertion| format!("`{}` {}", keyword.name(), brief(assertion.value_text()))),
        Constraint::Size(..) => Some("bound on its size".to_owned()),
        Constraint::NoBranch { .. } | Constraint::Branches { .. } => Some("union".to_owned()),
        _ => None,
    };
    let demand = demand.unwrap_or_else(|| "rules here".to_owned());
    let cause = if over_budget {
        "it takes too many steps to decide"
    } else {
        "neither a proof nor an example shows"
    };
    format!(
        "{cause} whether all that the {writer} schema allows passes the {reader} one's {demand}"
    )
}

/// The sentence for a change that only a payload with undeclared fields shows.
pub fn for_vacuous_claim(change: &str, direction: Direction) -> String {
    let (writer, _) = direction.writer_and_reader("new", "earlier");
    format!(
        "{}; the {writer} schema accepts no payload of declared fields alone, so what its producers \
         send is unknown",
        change.replace(LENIENT_HINT, "")
    )
}

/// The sentence for a claim that was neither proved nor refuted, where no path can be named.
pub fn gave_up(direction: Direction, over_budget: bool) -> String {
    undecided(&Constraint::ANYTHING, direction, over_budget)
}

pub fn unproven(path: String, message: String) -> Finding {
    Finding::new(FindingRule::Unproven, path, message)
}
