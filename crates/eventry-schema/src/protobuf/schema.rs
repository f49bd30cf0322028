use std::sync::Arc;

use prost_reflect::FileDescriptor;
use prost_types::FileDescriptorProto;

use super::{
    descriptor,
    field_index::FieldIndex,
    link::{self, Linked},
    normalize, print, read, serialized, tree,
};
use crate::{InvalidSchema, Source, difference::Declarations};

/// A file with its imports linked and every type name resolved.
pub struct ProtobufSchema {
    pub(super) source_text: Arc<str>,
    pub(super) linked: Linked,
    pub(super) index: FieldIndex,
}

/// The text to store. It resolves type names only when it normalizes, so a schema is valid only
/// once [`ProtobufSchema::parse`] accepts it.
pub fn render(submitted: &Source, normalize: bool) -> Result<String, InvalidSchema> {
    let mut file = read::syntax_tree(submitted)?;
    if normalize {
        let linked = link::link(file.clone(), submitted)?;
        normalize::normalize(&mut file, &linked.file)?;
    }
    // Confluent's API takes an empty text for an absent one.
    let text = print::file(&file)?;
    Ok(if text.trim().is_empty() { "syntax = \"proto2\";\n".to_owned() } else { text })
}

impl ProtobufSchema {
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        let linked = link::link(read::syntax_tree(source)?, source)?;
        let index = FieldIndex::of(linked.file.parent_pool());
        Ok(Self { source_text: source.text().clone(), linked, index })
    }

    /// Roughly the bytes of memory that the schema holds.
    pub fn weight(&self) -> usize {
        // A pool keeps two trees and several indexes for each declaration.
        const PER_ENCODED_BYTE: usize = 60;
        let files = self.file().parent_pool().file_descriptor_protos();
        let encoded: usize = files.map(prost::Message::encoded_len).sum();
        self.source_text.len() + encoded * PER_ENCODED_BYTE
    }

    /// The names of the fields of the top-level messages.
    pub fn field_names(&self) -> Vec<String> {
        let messages = &self.payload_file().file_descriptor_proto().message_type;
        let fields = messages.iter().flat_map(|message| &message.field);
        fields.map(|field| field.name().to_owned()).collect()
    }

    /// The fields and enum values of this file, by their full names.
    pub(crate) fn declarations(&self) -> Declarations {
        let (file, pool) = (self.file(), self.file().parent_pool());
        let mut all = Declarations::new();
        let mut declare = |name: &str, text: String| all.insert(name.to_owned(), vec![text.into()]);
        for message in pool.all_messages().filter(|message| message.parent_file() == *file) {
            for field in message.fields() {
                declare(field.full_name(), format!("{:?}", field.field_descriptor_proto()));
            }
        }
        for declared in pool.all_enums().filter(|declared| declared.parent_file() == *file) {
            for value in declared.values() {
                declare(value.full_name(), value.number().to_string());
            }
        }
        all
    }

    /// What `protoc` would refuse although linking lets it through.
    pub fn strict_faults(&self) -> Vec<InvalidSchema> {
        self.linked.faults.iter().cloned().map(InvalidSchema).collect()
    }

    /// The base64 descriptor of this file alone.
    pub fn serialized(&self) -> Result<String, InvalidSchema> {
        serialized::to_base64(&self.linked, &self.written()?)
    }

    /// The text without `extend` blocks, extension ranges, and custom options other than
    /// Confluent's.
    pub fn without_extensions(&self) -> Result<String, InvalidSchema> {
        let mut file = self.written()?;
        tree::drop_extensions(&mut file);
        print::file(&file)
    }

    /// The syntax tree, without the custom options of a descriptor.
    fn written(&self) -> Result<FileDescriptorProto, InvalidSchema> {
        descriptor::read_alone(&self.source_text)
    }

    pub(super) fn file(&self) -> &FileDescriptor {
        &self.linked.file
    }

    /// The file whose messages a payload's framing counts.
    pub(super) fn payload_file(&self) -> &FileDescriptor {
        &self.linked.payload_files[0]
    }
}
