//! What makes two Protobuf files one schema, whichever client or compiler has spelled them.

mod confluent;
mod declarations;
mod values;

use std::collections::BTreeMap;

use prost_types::{FileDescriptorProto, field_descriptor_proto::Type};

use self::declarations::Reader;
use super::{ProtobufSchema, read, tree};
use crate::{Fingerprint, Identity, InvalidSchema, MatchKey, SentSchema, Source};

/// What has been done to a file by the time that it is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Normalizer {
    None,
    /// Map entries are folded away, and take no message index.
    Lossless,
    /// Enum values are sorted by number too, as 0.1.0 did.
    FirstRelease,
    /// Enum values are sorted by number and name, and fractions are cut to three digits.
    Confluent,
}

/// The other spellings declare what this one does, so its pool resolves their names too.
impl ProtobufSchema {
    pub(crate) fn identity(&self, source: &Source) -> Result<Identity, InvalidSchema> {
        let mut file = read(source)?;
        let reader = self.reader(&file, Normalizer::None);
        let meaning = reader.file(&file)?;
        let has_group =
            tree::fields(&mut file).iter().any(|(_, field)| field.r#type() == Type::Group);
        let loose = match has_group {
            true => Reader { counts_groups: false, ..reader }.file(&file)?,
            false => meaning,
        };
        Ok(Identity { layout: layout(&mut file), meaning, loose })
    }

    /// The keys that find it besides its own meaning, the closest first.
    pub(crate) fn other_keys(&self, sent: &SentSchema) -> Vec<MatchKey> {
        let loose = |file: &FileDescriptorProto, normalizer| {
            let normalizer = if sent.normalize { normalizer } else { Normalizer::None };
            Reader { counts_groups: false, ..self.reader(file, normalizer) }.file(file)
        };
        let mut keys = Vec::new();
        if let Ok(file) = read(&sent.source) {
            // Normalizing sorts enums, and a version that was stored as written has them unsorted.
            if sent.normalize {
                keys.extend(
                    self.reader(&file, Normalizer::Lossless).file(&file).map(MatchKey::Meaning),
                );
            }
            keys.extend(loose(&file, Normalizer::FirstRelease).map(MatchKey::InFirstRelease));
        }
        let kept = confluent::read(&sent.source);
        keys.extend(
            kept.and_then(|file| loose(&file, Normalizer::Confluent)).map(MatchKey::InConfluent),
        );
        keys
    }

    fn reader(&self, file: &FileDescriptorProto, normalizer: Normalizer) -> Reader<'_> {
        let (pool, is_proto3) = (self.file().parent_pool(), file.syntax() == "proto3");
        Reader { pool, normalizer, is_proto3, counts_groups: true }
    }
}

/// The imports and fields in their order, with the type names as they are written.
fn layout(file: &mut FileDescriptorProto) -> Fingerprint {
    let mut messages = BTreeMap::<_, Vec<_>>::new();
    tree::each_message(&mut file.message_type, &mut |message| {
        let fields = message.field.iter().map(|field| (field.number, &field.type_name));
        let fields = Fingerprint::of(Vec::from_iter(fields));
        messages.entry(message.name.clone()).or_default().push(fields);
    });
    Fingerprint::of((&file.syntax, &file.dependency, messages))
}
