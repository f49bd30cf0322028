//! Protobuf schemas, submitted as `.proto` text or as a base64 descriptor.
//!
//! `parse` and `descriptor` read the two forms into one syntax tree: a `FileDescriptorProto` with
//! its names as written and its options uninterpreted. `print` needs only that tree. `link`
//! resolves its imports and type names, which `normalize`, `compare` and `payload` need.

mod builtin;
mod compare;
mod descriptor;
mod field_index;
mod fields;
mod identity;
mod interpret;
mod layout;
mod limits;
mod link;
mod literal;
mod names;
mod normalize;
mod normalize_options;
mod option;
mod parse;
mod payload;
mod print;
mod read;
mod repair;
mod scanner;
mod schema;
mod serialized;
mod tags;
#[cfg(test)]
mod tests;
mod tree;

pub use builtin::is_built_in;
pub use compare::breaking_changes;
pub use schema::{ProtobufSchema, render};
pub(super) use tags::visit_tags;
