//! An example of a whole event, for a type that may have come with none.

use std::sync::{Arc, LazyLock};

use eventry_schema::{
    Format, Loader, Schema, Source,
    json::{
        ExampleFields, JsonSchema, RequiredValue, Requirement, SAMPLE_TIME, SAMPLE_UUID,
        sample_text,
    },
    pointer::pointer_to,
};
use serde_json::{Value, json};

use super::{
    Envelope, EventType, EventVersion,
    envelope::{BUILT_IN, FieldDefault, Generator},
    routing::Segment,
};
use crate::State;

/// What can fill a placeholder of a routing key.
static ROUTING_WORD: LazyLock<JsonSchema> = LazyLock::new(|| {
    let word =
        r#"{"type": ["string", "integer", "boolean"], "pattern": "^[^.]+$", "maxLength": 64}"#;
    JsonSchema::parse(&Source::new(Format::Json, word, Vec::new())).expect("the schema is valid")
});

pub struct Example {
    pub event: Value,
    /// False if no valid event was found, so that `event` is only the nearest guess.
    pub is_valid: bool,
}

impl State {
    /// An event that passes validation and can be routed, the same every time.
    pub fn example_event(
        &self,
        of: &EventType,
        version: EventVersion,
        loader: &dyn Loader,
    ) -> Example {
        let envelope = self.catalog.envelope(&of.definition.envelope).unwrap_or(&BUILT_IN);
        let envelope_schema = loader.load(&envelope.source).ok();
        let newest = self.newest_revision(of, version);
        let payload_schema =
            newest.and_then(|revision| loader.load(self.registry.source(&revision.schema)).ok());
        let (envelope_schema, payload_schema) =
            (json_schema(&envelope_schema), json_schema(&payload_schema));
        let (at_payload, demands) =
            (envelope.layout.payload.as_str(), demands(of, version, envelope, payload_schema));

        let mut minimal = envelope_schema
            .and_then(|schema| schema.example(ExampleFields::Required))
            .unwrap_or(json!({}));
        let mut realistic = minimal.clone();
        add_usual_attributes(&mut realistic, of, envelope, envelope_schema);
        let payload = payload_schema
            .and_then(|schema| schema.example(ExampleFields::All).or_else(|| schema.best_guess()));
        let payload = payload.unwrap_or(json!({}));
        for event in [&mut minimal, &mut realistic] {
            fill(event, at_payload, &payload, &demands);
        }
        let models = [minimal, realistic];
        let example = envelope_schema.and_then(|schema| schema.example_meeting(&demands, &models));
        Example { is_valid: example.is_some(), event: example.unwrap_or_else(|| models[1].clone()) }
    }
}

fn json_schema(loaded: &Option<Arc<Schema>>) -> Option<&JsonSchema> {
    match loaded.as_deref()? {
        Schema::Json(schema) => Some(schema),
        Schema::Avro(_) | Schema::Protobuf(_) => None,
    }
}

/// What makes an event one of this type and version, beyond passing its envelope's schema.
fn demands<'a>(
    of: &EventType,
    version: EventVersion,
    envelope: &Envelope,
    payload: Option<&'a JsonSchema>,
) -> Vec<Requirement<'a>> {
    let layout = &envelope.layout;
    let name = if layout.version.is_some() { of.name.to_string() } else { of.subject(version) };
    let mut all = vec![(layout.r#type.to_string(), RequiredValue::Value(name.into()))];
    all.extend(
        layout.version.iter().map(|at| (at.to_string(), RequiredValue::Value(version.0.into()))),
    );
    all.extend(payload.map(|schema| (layout.payload.to_string(), RequiredValue::Passing(schema))));
    for segment in of.key_segments() {
        if let Segment::Field(field) = segment {
            let at = format!("{}{}", layout.payload, pointer_to(field));
            all.push((at, RequiredValue::Passing(&ROUTING_WORD)));
        }
    }
    all.into_iter().map(|(at, wanted)| Requirement { at, wanted }).collect()
}

/// Adds what a real producer would send, though the envelope may not ask for it.
fn add_usual_attributes(
    event: &mut Value,
    of: &EventType,
    envelope: &Envelope,
    schema: Option<&JsonSchema>,
) {
    let publisher = slug(of.definition.publisher.as_deref().unwrap_or_default());
    if envelope.is_cloudevents() {
        Requirement::put(event, "/source", format!("/services/{publisher}").into());
        Requirement::put(event, "/time", SAMPLE_TIME.into());
        Requirement::put(event, "/datacontenttype", "application/json".into());
    } else if schema.is_some_and(|schema| schema.field_names().iter().any(|name| name == "source"))
    {
        Requirement::put(event, "/source", publisher.into());
    }
    for (at, default) in &envelope.definition.defaults {
        let value = match default {
            FieldDefault::Generate(Generator::Uuid) => Some(SAMPLE_UUID.into()),
            FieldDefault::Generate(Generator::Now) => Some(SAMPLE_TIME.into()),
            FieldDefault::Copy(from) => event.pointer(from.as_str()).cloned(),
            FieldDefault::Value(value) => Some(value.clone()),
        };
        value.into_iter().for_each(|value| Requirement::put(event, at.as_str(), value));
    }
}

/// Puts in the payload, as the last field, then the type, the version and what routing lacks.
fn fill(event: &mut Value, at_payload: &str, payload: &Value, demands: &[Requirement<'_>]) {
    match (event.as_object_mut(), payload) {
        // An envelope may share its object with the payload.
        (Some(fields), Value::Object(own)) if at_payload.is_empty() => fields.extend(own.clone()),
        (fields, _) => {
            fields.and_then(|fields| fields.shift_remove(at_payload.strip_prefix('/')?));
            Requirement::put(event, at_payload, payload.clone());
        }
    }
    for Requirement { at, wanted } in demands {
        match wanted {
            RequiredValue::Value(value) => Requirement::put(event, at, value.clone()),
            RequiredValue::Passing(_) if event.pointer(at).is_none() => {
                let field = at.rsplit('/').next().unwrap_or_default();
                Requirement::put(event, at, sample_text(field).into());
            }
            RequiredValue::Passing(_) => {}
        }
    }
}

fn slug(publisher: &str) -> String {
    let words =
        publisher.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug = Vec::from_iter(words).join("-").to_ascii_lowercase();
    if slug.is_empty() { "producer".to_owned() } else { slug }
}

#[cfg(test)]
mod tests {
    use std::{fs, path::Path};

    use eventry_schema::{Uncached, json::Document};
    use jiff::Timestamp;

    use super::*;
    use crate::{
        access::Caller,
        decide::{Force, Settings, Transaction},
        registry::{Checks, Effort},
        validate::{Generators, Options, Validator},
    };

    /// The example of each version of each type in a bundle, after the validator has passed it.
    fn valid_examples(bundle: Value) -> Vec<Value> {
        let (mut checks, caller, now) =
            (Checks::default(), Caller::admin(""), Timestamp::UNIX_EPOCH);
        checks.effort = Effort::Full(Arc::new(Uncached));
        let mut transaction =
            Transaction::new(State::default(), &mut checks, Settings::DEFAULT, now, &caller);
        let (plan, state) =
            transaction.plan(&serde_json::from_value(bundle).unwrap(), Force::No).unwrap();
        plan.require_clear().unwrap();

        let normalize = Some(Generators { now, uuid: uuid::Uuid::nil });
        let mut examples = Vec::new();
        for of in state.catalog.types() {
            let envelope =
                state.catalog.envelope(&of.definition.envelope).map(|envelope| &**envelope);
            let options =
                Options { envelope, strict: false, normalize, message: None, max_errors: 9 };
            for version in of.definition.versions.iter() {
                let Example { event, is_valid } = state.example_event(of, version, &Uncached);
                assert!(is_valid);
                let text = event.to_string();
                let document = Document::parse(text.as_bytes()).unwrap();
                let verdict =
                    Validator::new(&state, &Uncached, options).event(document.root()).unwrap();
                assert!(verdict.valid, "{text} {}", json!(verdict));
                assert_eq!(verdict.version, Some(version));
                examples.push(event);
            }
        }
        examples
    }

    #[test]
    fn every_type_of_the_seed_has_a_valid_example() {
        let seed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../registry-seed");
        let entries =
            |folder| fs::read_dir(seed.join(folder)).unwrap().map(|entry| entry.unwrap().path());
        let defined = |name: &str, file: &Path| {
            let definition: Value =
                serde_saphyr::from_str(&fs::read_to_string(file).unwrap()).unwrap();
            json!({"name": name, "definition": definition})
        };
        let envelopes = entries("envelopes")
            .map(|file| defined(file.file_stem().unwrap().to_str().unwrap(), &file));
        let (mut types, mut schemas) = (Vec::new(), Vec::new());
        for folder in entries("event-types") {
            let name = folder.file_name().unwrap().to_str().unwrap();
            types.push(defined(name, &folder.join("event-type.yaml")));
            let schema = fs::read_to_string(folder.join("v1.schema.json")).ok();
            schemas.extend(
                schema.map(|text| json!({"subject": name, "schemaType": "JSON", "schema": text})),
            );
        }
        let bundle = json!({"envelopes": Vec::from_iter(envelopes), "eventTypes": types, "schemas": schemas});
        assert!(valid_examples(bundle).len() >= types.len());
    }

    #[test]
    fn a_cloudevent_has_its_version_in_its_type_and_its_publisher_as_source() {
        let definition = json!({"publisher": "Book Store", "versions": {"min": 2, "max": 2}});
        let events =
            valid_examples(json!({"eventTypes": [{"name": "a.b", "definition": definition}]}));
        let expected = json!({
            "specversion": "1.0", "id": SAMPLE_UUID, "source": "/services/book-store", "type": "a.b.v2",
            "time": SAMPLE_TIME, "datacontenttype": "application/json", "data": {},
        });
        assert_eq!(events[0].to_string(), expected.to_string());
    }

    #[test]
    fn any_layout_is_followed_and_the_routing_key_can_be_made() {
        let nested = json!({
            "pointers": {"type": "/meta/kind", "version": "/meta/v", "payload": "/body/data"},
            "schema": {"required": ["source"], "properties": {"source": {"enum": ["web"]}}},
        });
        let flat = json!({"pointers": {"payload": ""}, "schema": {"required": ["traceId"]}});
        let schema = json!({"required": ["host"], "properties": {"host": {"examples": ["a.b"]}}})
            .to_string();
        let routing = json!({"exchange": "x", "routingKey": "{host}.{zone}"});
        for envelope in [nested, flat] {
            valid_examples(json!({
                "envelopes": [{"name": "own", "definition": envelope}],
                "eventTypes": [{"name": "a", "definition": {"envelope": "own", "routing": routing, "versions": {"max": 2}}}],
                "schemas": [{"subject": "a", "schemaType": "JSON", "schema": schema}],
            }));
        }
    }
}
