use jsonschema::json::{JsonText, JsonTextDocument, JsonTextNode, Node as _};
use jsonschema_value::LazyInstance;

/// A value inside a [`Document`]. The traits in [`jsonschema::json`] read it.
pub type Node<'a> = JsonTextNode<'a>;

/// JSON text that is checked and indexed, and read in place.
pub struct Document<'a>(JsonTextDocument<'a>);

/// Why some bytes are not JSON. It never quotes them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NotJson(String);

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, NotJson> {
        Ok(Self(JsonText::parse(bytes)?))
    }

    pub fn root(&self) -> Node<'_> {
        self.0.root()
    }
}

impl From<serde_json::Error> for NotJson {
    fn from(error: serde_json::Error) -> Self {
        // The parser tells this cause from the others by its wording alone.
        let too_deep = "nesting reaches the limit of 128 levels";
        let message = error.to_string().replace("recursion limit exceeded", too_deep);
        Self(message.replace("unexpected end of hex escape", "half of a surrogate pair"))
    }
}

/// A value exactly as its document spells it.
pub fn text_of(node: Node<'_>) -> &str {
    str::from_utf8(bytes_of(node)).expect("a document is UTF-8")
}

/// A value's text as bytes, which takes no time however long it is.
#[inline]
pub fn bytes_of(node: Node<'_>) -> &[u8] {
    match node.lazy_value() {
        LazyInstance::Deferred { bytes, .. } => bytes,
        LazyInstance::Ready(_) => unreachable!("a node of JSON text defers to that text"),
    }
}
