//! JSON that can be edited, and whose numbers keep their spelling.

use indexmap::IndexMap;
use jsonschema::json::{Array as _, Node as _, Object as _};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Document, Node, text_of};
use crate::InvalidSchema;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Tree {
    Object(IndexMap<String, Tree>),
    Array(Vec<Tree>),
    String(String),
    /// A number, a boolean or null.
    Literal(Box<RawValue>),
}

impl Tree {
    pub fn parse(text: &str) -> Result<Self, InvalidSchema> {
        let document = Document::parse(text.as_bytes());
        Ok(Self::of(document.map_err(|fault| InvalidSchema(fault.to_string()))?.root()))
    }

    fn of(node: Node<'_>) -> Self {
        if let Some(string) = node.as_string() {
            Self::String(string.into_owned())
        } else if let Some(array) = node.as_array() {
            Self::Array(array.elements().map(Self::of).collect())
        } else if let Some(object) = node.as_object() {
            let members = object.members().map(|(key, value)| (key.into_owned(), Self::of(value)));
            Self::Object(members.collect())
        } else {
            Self::Literal(RawValue::from_string(text_of(node).to_owned()).expect("it is JSON"))
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("its keys are strings")
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        if let Self::Object(members) = self { members.get(key) } else { None }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        if let Self::Object(members) = self { members.get_mut(key) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(string) = self { Some(string) } else { None }
    }

    /// The member with this key, if it is a string.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The elements of the member with this key, if it is an array.
    pub fn elements_mut(&mut self, key: &str) -> &mut [Self] {
        if let Some(Self::Array(elements)) = self.get_mut(key) { elements } else { &mut [] }
    }

    /// The members of the member with this key, if it is an object.
    pub fn members_mut(&mut self, key: &str) -> impl Iterator<Item = (&String, &mut Self)> {
        let members =
            if let Some(Self::Object(members)) = self.get_mut(key) { Some(members) } else { None };
        members.into_iter().flatten()
    }
}
