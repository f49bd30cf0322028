use serde::Serialize;

/// Something that the caller should know, though it is no reason to refuse the request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Warning {
    /// A stable identifier of the kind of warning, for programs to match on.
    #[cfg_attr(feature = "openapi", schema(example = "widened"))]
    pub code: &'static str,
    /// The warning as a sentence, for people to read.
    pub message: String,
}

impl Warning {
    pub const FIRST_SCHEMA: &str = "first_schema";
    /// The code for a text that is a schema only in that it constrains nothing.
    pub const NO_KEYWORDS: &str = "no_keywords";

    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { code, message }
    }
}
