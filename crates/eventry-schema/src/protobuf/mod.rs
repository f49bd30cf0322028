//! Protobuf schemas, submitted as `.proto` text or as a base64 descriptor.
//!
//! Both are read into one syntax tree: a `FileDescriptorProto` with its names as written and its
//! options uninterpreted. Printing needs only that tree. Comparing and validating need it linked.

mod builtin;
mod compare;
mod descriptor;
mod fields;
mod gather;
mod identity;
mod interpret;
mod layout;
mod limits;
mod link;
mod literal;
mod names;
mod normalize;
mod option;
mod payload;
mod print;
mod ranges;
mod repair;
mod scanner;
mod serialized;
mod statement;
mod tags;
#[cfg(test)]
mod tests;
mod text;
mod tree;

use prost_reflect::FileDescriptor;
use prost_types::FileDescriptorProto;

use super::{FieldTable, InvalidSchema, Payload, Source, Violation, difference::Declarations};
pub use builtin::is_built_in;
pub use compare::breaks;
use link::Linked;
pub(super) use tags::visit_tags;

/// A file with its imports linked and every type name resolved.
pub struct ProtobufSchema {
    source_text: std::sync::Arc<str>,
    linked: Linked,
    index: payload::FieldIndex,
}

/// The text to store. Type names are resolved only to normalize them: [`ProtobufSchema::parse`]
/// is what validates.
pub fn render(submitted: &Source, normalize: bool) -> Result<String, InvalidSchema> {
    let mut file = read(submitted)?;
    if normalize {
        let linked = link::link(file.clone(), submitted)?;
        normalize::normalize(&mut file, &linked.file)?;
    }
    // Confluent's API takes an empty text for an absent one.
    let text = print::file(&file)?;
    Ok(if text.trim().is_empty() { "syntax = \"proto2\";\n".to_owned() } else { text })
}

fn read(source: &Source) -> Result<FileDescriptorProto, InvalidSchema> {
    let Some(bytes) = descriptor::from_base64(source.text()) else {
        return text::read(source.text());
    };
    let mut reader = descriptor::Reader::default();
    let file = reader.read(&bytes, builtin::pool())?;
    if !reader.met_unknown_option {
        return Ok(file);
    }
    // Only the file itself and its imports can say what a custom option's bytes mean.
    let linked = link::link(file, source)?.file;
    let mut file = reader.read(&bytes, linked.parent_pool())?;
    names::anchor_options(&mut file, linked.parent_pool());
    Ok(file)
}

impl ProtobufSchema {
    pub fn parse(source: &Source) -> Result<Self, InvalidSchema> {
        let linked = link::link(read(source)?, source)?;
        let index = payload::FieldIndex::of(linked.file.parent_pool());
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

    pub fn fields(&self) -> FieldTable {
        super::fields::table(self.file(), &fields::Node::File)
    }

    /// The names of the fields of the top-level messages.
    pub fn field_names(&self) -> Vec<String> {
        let messages = &self.payload_file().file_descriptor_proto().message_type;
        messages.iter().flat_map(|it| &it.field).map(|it| it.name().to_owned()).collect()
    }

    /// The fields and enum values of this file, by their full names.
    pub(super) fn declarations(&self) -> Declarations {
        let (file, pool) = (self.file(), self.file().parent_pool());
        let said = |name: &str, proto: String| (name.to_owned(), vec![proto.into()]);
        let mut all = Declarations::new();
        for message in pool.all_messages().filter(|it| it.parent_file() == *file) {
            all.extend(
                message
                    .fields()
                    .map(|it| said(it.full_name(), format!("{:?}", it.field_descriptor_proto()))),
            );
        }
        for choice in pool.all_enums().filter(|it| it.parent_file() == *file) {
            all.extend(choice.values().map(|it| said(it.full_name(), it.number().to_string())));
        }
        all
    }

    pub fn violations(&self, payload: Payload<'_>, limit: usize) -> Vec<Violation> {
        payload::violations(self, payload, limit)
    }

    /// What `protoc` would refuse although linking lets it through.
    pub fn strict_faults(&self) -> Vec<InvalidSchema> {
        self.linked.faults.iter().cloned().map(InvalidSchema).collect()
    }

    /// The base64 descriptor of this file alone.
    pub fn serialized(&self) -> Result<String, InvalidSchema> {
        serialized::to_base64(&self.linked, &self.written()?)
    }

    /// The text without `extend` blocks, extension ranges, and custom options but Confluent's.
    pub fn without_extensions(&self) -> Result<String, InvalidSchema> {
        let mut file = self.written()?;
        tree::drop_extensions(&mut file);
        print::file(&file)
    }

    /// The syntax tree, without the custom options of a descriptor.
    fn written(&self) -> Result<FileDescriptorProto, InvalidSchema> {
        descriptor::read_alone(&self.source_text)
    }

    fn file(&self) -> &FileDescriptor {
        &self.linked.file
    }

    /// The file whose messages a payload's framing counts.
    fn payload_file(&self) -> &FileDescriptor {
        &self.linked.payload_files[0]
    }
}
