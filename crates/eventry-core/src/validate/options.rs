use jiff::Timestamp;
use uuid::Uuid;

use crate::events::Envelope;

pub const DEFAULT_MAX_EVENT_BYTES: usize = 4 << 20;
pub const DEFAULT_MAX_ERRORS: usize = 100;

/// What the caller asks for, beyond the plain verdict.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The envelope whose pointer finds the type, which is otherwise at `/type`.
    pub envelope: Option<&'a Envelope>,
    /// Whether payload fields that the schema does not declare are errors.
    pub strict: bool,
    /// If this is set, the verdict holds the event ready to publish, with its defaults filled in.
    pub normalize: Option<Generators>,
    /// The name of the Protobuf message that a bare payload is.
    pub message: Option<&'a str>,
    /// How many errors a verdict lists.
    pub max_errors: usize,
}

/// The time and the UUIDs for generated defaults. The core has no clock or randomness of its own.
#[derive(Clone, Copy)]
pub struct Generators {
    pub now: Timestamp,
    pub uuid: fn() -> Uuid,
}
