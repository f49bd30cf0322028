use std::sync::Arc;

/// A value in a row, or a parameter of a statement.
#[derive(Clone)]
pub(super) enum SqlValue {
    Integer(i64),
    Flag(bool),
    Text(Option<Arc<str>>),
    /// Never part of a statement's text, which the database logs when it fails.
    Secret(Arc<str>),
}

impl SqlValue {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(Some(text.into()))
    }

    pub fn integer(number: impl Into<i64>) -> Self {
        Self::Integer(number.into())
    }

    /// At most what it takes in a statement's text.
    pub fn bytes(&self) -> usize {
        if let Self::Text(Some(text)) | Self::Secret(text) = self { text.len() + 72 } else { 24 }
    }

    /// A NUL would end the statement's text. As a parameter it gets an error that names it.
    pub fn must_be_parameter(&self) -> bool {
        match self {
            Self::Text(Some(text)) => text.contains('\0'),
            other => matches!(other, Self::Secret(_)),
        }
    }
}
