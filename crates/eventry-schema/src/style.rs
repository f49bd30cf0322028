use strum::EnumString;

use super::{Format, Source};

/// Another form of a stored text: Confluent's `format` parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Style {
    /// Avro, with the referenced types inlined.
    Resolved,
    /// Protobuf, as a `FileDescriptorProto` in base64.
    Serialized,
    /// Protobuf, without extensions and custom options.
    IgnoreExtensions,
}

impl Style {
    /// Whether the source can have another text in this style, which takes parsing it to find.
    pub fn applies_to(self, source: &Source) -> bool {
        match self {
            Self::Resolved => source.format() == Format::Avro && !source.imports().is_empty(),
            Self::Serialized | Self::IgnoreExtensions => source.format() == Format::Protobuf,
        }
    }
}
