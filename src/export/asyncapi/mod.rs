//! The catalog as one self-contained AsyncAPI 3.0 document.

mod channel;
mod document;
mod event;
mod key;
mod operation;

use std::collections::HashSet;

use eventry_core::{ReadError, State, events::is_same_name};
use eventry_schema::{Loader, Schema, Source};
use serde_json::{Value, json};

pub use self::document::AsyncApi;
use self::{channel::Channel, document::Section, key::Key, operation::Operation};

/// The whole catalog, or what one service publishes and consumes. Letter case does not count.
pub fn document(
    state: &State,
    service: Option<&str>,
    loader: &dyn Loader,
) -> Result<AsyncApi, ReadError> {
    let service = service.map(|name| state.catalog.require_service(name)).transpose()?;
    let document = AsyncApi::new(info(state, service));
    let mut builder = Builder { state, loader, document, envelopes: HashSet::new() };

    for event_type in state.catalog.types() {
        let is_wanted = |name: &str| service.is_none_or(|wanted| is_same_name(name, wanted));
        for (version, operations) in operation::by_version(event_type, is_wanted) {
            if service.is_none() || !operations.is_empty() {
                builder.add(&Channel::new(event_type, version), &operations)?;
            }
        }
    }
    Ok(builder.document)
}

fn info(state: &State, service: Option<&str>) -> Value {
    let description = match service {
        Some(name) => format!("The events that {name} publishes and consumes."),
        None => "Every event type, with the services that publish and consume it.".to_owned(),
    };
    json!({
        "title": service.unwrap_or("Event catalog"),
        "version": state.sequence.to_string(),
        "description": description,
    })
}

struct Builder<'a> {
    state: &'a State,
    loader: &'a dyn Loader,
    document: AsyncApi,
    /// The envelopes whose schema is in the document already.
    envelopes: HashSet<&'a str>,
}

impl Builder<'_> {
    fn add(&mut self, channel: &Channel, operations: &[Operation]) -> Result<(), ReadError> {
        let Channel { event_type, version, key } = channel;
        let envelope = self.state.catalog.require_envelope(&event_type.definition.envelope)?;
        if self.envelopes.insert(&envelope.name) {
            self.add_schema(&Key::envelope(envelope), envelope.source())?;
        }
        let revision = self.state.newest_revision(event_type, *version).map(AsRef::as_ref);
        let message = channel.message(envelope, revision);
        self.document.insert(Section::Messages, key, &message)?;
        self.document.insert(Section::Channels, key, &channel.to_json(envelope))?;
        if let Some(revision) = revision {
            self.add_schema(&key.payload(), self.state.registry.source(&revision.schema))?;
        }
        for operation in operations {
            let key = operation.key(channel);
            self.document.insert(Section::Operations, &key, &operation.to_json(channel))?;
        }
        Ok(())
    }

    fn add_schema(&mut self, key: &Key, source: &Source) -> Result<(), ReadError> {
        let definitions = match &*self.loader.load_once(source)? {
            Schema::Json(schema) => schema.to_draft7(Section::Schemas.base(), key),
            Schema::Avro(_) | Schema::Protobuf(_) => vec![(key.to_string(), json!({}))],
        };
        for (name, schema) in &definitions {
            self.document.insert(Section::Schemas, name, schema)?;
        }
        Ok(())
    }
}
