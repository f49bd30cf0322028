use std::sync::Arc;

/// A value in a row, or a parameter of a statement.
#[derive(Clone)]
pub(super) enum SqlValue {
    Integer(i64),
    Flag(bool),
    Text(Option<Arc<str>>),
}

impl SqlValue {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(Some(text.into()))
    }

    pub fn integer(number: impl Into<i64>) -> Self {
        Self::Integer(number.into())
    }

    /// About how much of a message to the database it takes.
    pub fn bytes(&self) -> usize {
        if let Self::Text(Some(text)) = self { text.len() + 4 } else { 12 }
    }

    pub fn expect_integer(&self) -> i64 {
        let Self::Integer(number) = self else { panic!("the value is no integer") };
        *number
    }

    pub fn expect_flag(&self) -> bool {
        let Self::Flag(flag) = self else { panic!("the value is no flag") };
        *flag
    }

    pub fn expect_text(&self) -> Option<&str> {
        let Self::Text(text) = self else { panic!("the value is no text") };
        text.as_deref()
    }
}
