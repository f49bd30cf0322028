/// A limit that messages tell of, with the name under which the caller's own users can change it.
#[derive(Clone, Copy, Debug)]
pub struct Limit<T> {
    pub value: T,
    setting: Option<&'static str>,
}

impl<T> Limit<T> {
    /// A limit whose messages name no setting.
    pub const fn fixed(value: T) -> Self {
        Self { value, setting: None }
    }

    /// A limit whose messages end with the name of its setting, in parentheses.
    pub const fn set_by(setting: &'static str, value: T) -> Self {
        Self { value, setting: Some(setting) }
    }

    /// What a message about the limit ends with.
    pub(crate) fn hint(&self) -> String {
        self.setting.map(|setting| format!(" ({setting})")).unwrap_or_default()
    }
}
