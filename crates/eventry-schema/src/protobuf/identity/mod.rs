//! What makes two Protobuf files one schema, whichever client or compiler has spelled them.

mod confluent;
mod declarations;
mod normalizer;
mod values;

use std::collections::BTreeMap;

use prost_types::{FileDescriptorProto, field_descriptor_proto::Type};

use self::{declarations::Digester, normalizer::Normalizer};
use super::{ProtobufSchema, descriptor, read, tree};
use crate::{Fingerprint, Identity, InvalidSchema, MatchKey, SentSchema, Source};

/// Every spelling of a schema declares the same types, so this schema's pool resolves the names in
/// all of them.
impl ProtobufSchema {
    pub(crate) fn identity(&self, source: &Source) -> Result<Identity, InvalidSchema> {
        let mut file = read::syntax_tree(source)?;
        let digester = self.digester(&file, Normalizer::None);
        let meaning = digester.file(&file)?;
        let compiled = Digester { as_descriptor: true, ..digester }.file(&file)?;
        let has_group =
            tree::fields(&mut file).iter().any(|(_, field)| field.r#type() == Type::Group);
        let loose = match has_group {
            true => Digester { counts_groups: false, ..digester }.file(&file)?,
            false => meaning,
        };
        Ok(Identity { layout: layout(&mut file), meaning, compiled, loose })
    }

    /// The keys that find a sent schema besides its own meaning, the closest first.
    pub(crate) fn other_keys(&self, sent: &SentSchema) -> Vec<MatchKey> {
        let loose = |file: &FileDescriptorProto, normalizer| {
            let normalizer = if sent.normalize { normalizer } else { Normalizer::None };
            Digester { counts_groups: false, ..self.digester(file, normalizer) }.file(file)
        };
        let mut keys = Vec::new();
        if let Ok(file) = read::syntax_tree(&sent.source) {
            // Normalizing sorts enums, and a version that was stored as written has them unsorted.
            let meaning = |normalizer| self.digester(&file, normalizer).file(&file).ok();
            let normalized = sent.normalize.then(|| meaning(Normalizer::Lossless)).flatten();
            keys.extend(normalized.map(MatchKey::Meaning));
            if descriptor::from_base64(sent.source.text()).is_some() {
                let meanings = [meaning(Normalizer::None), normalized];
                keys.extend(meanings.into_iter().flatten().map(MatchKey::Compiled));
            }
            keys.extend(loose(&file, Normalizer::FirstRelease).map(MatchKey::InFirstRelease));
        }
        let kept = confluent::read(sent);
        keys.extend(
            kept.and_then(|file| loose(&file, Normalizer::Confluent)).map(MatchKey::InConfluent),
        );
        keys
    }

    fn digester(&self, file: &FileDescriptorProto, normalizer: Normalizer) -> Digester<'_> {
        let (pool, is_proto3) = (self.file().parent_pool(), file.syntax() == "proto3");
        Digester { pool, normalizer, is_proto3, counts_groups: true, as_descriptor: false }
    }
}

/// A digest of the imports and fields in their order, with the type names as they are written.
fn layout(file: &mut FileDescriptorProto) -> Fingerprint {
    let mut messages = BTreeMap::<_, Vec<_>>::new();
    tree::each_message(&mut file.message_type, &mut |message| {
        let fields = message.field.iter().map(|field| (field.number, &field.type_name));
        let fields = Fingerprint::of(Vec::from_iter(fields));
        messages.entry(message.name.clone()).or_default().push(fields);
    });
    Fingerprint::of((&file.syntax, &file.dependency, messages))
}
