//! Reads a submitted schema in either of its forms: `.proto` text or a base64 descriptor.

use prost_types::FileDescriptorProto;

use super::{
    builtin,
    descriptor::{self, DescriptorReader},
    link, names, parse,
};
use crate::{InvalidSchema, Source};

pub fn syntax_tree(source: &Source) -> Result<FileDescriptorProto, InvalidSchema> {
    let Some(bytes) = descriptor::from_base64(source.text()) else {
        return parse::file(source.text());
    };
    let mut reader = DescriptorReader::default();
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
