//! The imports that need no reference, compiled once.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;
use prost_types::FileDescriptorProto;

use super::parse;

pub const META: &str = "confluent/meta.proto";

macro_rules! embedded {
    ($($path:literal,)*) => { &[$(($path, include_str!($path))),*] };
}

/// The built-in files other than those in `google/protobuf`, which the library brings.
pub const FILES: &[(&str, &str)] = embedded![
    "google/type/calendar_period.proto",
    "google/type/color.proto",
    "google/type/date.proto",
    "google/type/datetime.proto",
    "google/type/dayofweek.proto",
    "google/type/decimal.proto",
    "google/type/expr.proto",
    "google/type/fraction.proto",
    "google/type/interval.proto",
    "google/type/latlng.proto",
    "google/type/money.proto",
    "google/type/month.proto",
    "google/type/phone_number.proto",
    "google/type/postal_address.proto",
    "google/type/quaternion.proto",
    "google/type/timeofday.proto",
    "confluent/meta.proto",
    "confluent/type/decimal.proto",
    "confluent/type/variant.proto",
];

pub fn pool() -> &'static DescriptorPool {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
        let standard = DescriptorPool::global();
        let ours = FILES.iter().map(|(path, text)| FileDescriptorProto {
            name: Some((*path).to_owned()),
            ..parse::file(text).expect("a built-in file parses")
        });
        let files = standard.file_descriptor_protos().cloned().map(with_newer_options).chain(ours);
        let mut pool = DescriptorPool::new();
        pool.add_file_descriptor_protos(
            files.map(|file| FileDescriptorProto { source_code_info: None, ..file }),
        )
        .expect("the built-in files link");
        pool
    });
    &POOL
}

/// Adds the newer options that the library's `descriptor.proto` lacks.
fn with_newer_options(mut file: FileDescriptorProto) -> FileDescriptorProto {
    if file.name() != "google/protobuf/descriptor.proto" {
        return file;
    }
    let additions =
        parse::file(include_str!("descriptor_additions.proto")).expect("a built-in file parses");
    for added in additions.message_type {
        if let Some(message) = file.message_type.iter_mut().find(|old| old.name == added.name) {
            message.field.extend(added.field);
            message.nested_type.extend(added.nested_type);
            if !added.extension_range.is_empty() {
                message.extension_range = added.extension_range;
            }
        }
    }
    for added in additions.enum_type {
        if let Some(declared) = file.enum_type.iter_mut().find(|old| old.name == added.name) {
            declared.value.extend(added.value);
        }
    }
    file
}

pub fn is_built_in(path: &str) -> bool {
    pool().get_file_by_name(path).is_some()
}

pub fn file(path: &str) -> Option<FileDescriptorProto> {
    Some(pool().get_file_by_name(path)?.file_descriptor_proto().clone())
}
