use eventry_core::RequestFault;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

/// A type's texts are repeated for each version in its range, so a small catalog can be a vast one.
const MAX_MEBIBYTES: usize = 128;

/// Each entry is held as text, which takes a fraction of the memory of its tree.
type Entries = IndexMap<String, Box<RawValue>>;

/// An AsyncAPI 3.0 document.
#[derive(Serialize)]
pub struct AsyncApi {
    asyncapi: &'static str,
    info: Value,
    channels: Entries,
    operations: Entries,
    components: Components,
    #[serde(skip)]
    bytes: usize,
}

#[derive(Default, Serialize)]
struct Components {
    messages: Entries,
    schemas: Entries,
}

#[derive(Clone, Copy)]
pub(super) enum Section {
    Channels,
    Operations,
    Messages,
    Schemas,
}

impl Section {
    /// What a reference to one of its entries starts with.
    pub fn base(self) -> &'static str {
        match self {
            Self::Channels => "#/channels/",
            Self::Operations => "#/operations/",
            Self::Messages => "#/components/messages/",
            Self::Schemas => "#/components/schemas/",
        }
    }

    pub fn reference(self, path: &str) -> Value {
        json!({ "$ref": format!("{}{path}", self.base()) })
    }
}

impl AsyncApi {
    pub(super) fn new(info: Value) -> Self {
        let (channels, operations, components) = Default::default();
        Self { asyncapi: "3.0.0", info, channels, operations, components, bytes: 0 }
    }

    pub(super) fn insert(
        &mut self,
        section: Section,
        key: &str,
        entry: &Value,
    ) -> Result<(), RequestFault> {
        let text = to_raw_value(entry).expect("a value serializes");
        self.bytes += key.len() + text.get().len();
        if self.bytes > MAX_MEBIBYTES << 20 {
            return Err(RequestFault::DocumentTooLarge { mebibytes: MAX_MEBIBYTES });
        }
        let entries = match section {
            Section::Channels => &mut self.channels,
            Section::Operations => &mut self.operations,
            Section::Messages => &mut self.components.messages,
            Section::Schemas => &mut self.components.schemas,
        };
        entries.insert(key.to_owned(), text);
        Ok(())
    }
}
