use std::collections::{HashMap, HashSet};

use prost_reflect::{Cardinality, DescriptorPool, FieldDescriptor, MessageDescriptor};

/// The required fields and the extensions of each message. A descriptor finds these only by a scan,
/// which a payload could ask for with each of its fields.
#[derive(Default)]
pub struct FieldIndex {
    /// The `required` fields, by the full name of their message.
    pub required: HashMap<String, Vec<FieldDescriptor>>,
    /// The numbers of the extensions, by the full name of the message that they extend.
    extensions: HashMap<String, HashSet<u32>>,
}

impl FieldIndex {
    pub fn of(pool: &DescriptorPool) -> Self {
        let mut index = Self::default();
        for message in pool.all_messages() {
            let name = || message.full_name().to_owned();
            for field in message.fields() {
                if field.cardinality() == Cardinality::Required {
                    index.required.entry(name()).or_default().push(field);
                }
            }
            for extension in message.extensions() {
                index.extensions.entry(name()).or_default().insert(extension.number());
            }
        }
        index
    }

    pub fn has_extension(&self, message: &MessageDescriptor, number: u32) -> bool {
        self.extensions.get(message.full_name()).is_some_and(|numbers| numbers.contains(&number))
    }
}
