//! Confluent's model: subjects, versions, ids, references and config, and the decision on each
//! write. It does no I/O and reads no clock.

mod checks;
mod config;
mod delete;
mod error;
mod lookup;
mod names;
mod records;
mod register;
mod state;
mod submission;

pub use checks::{Checks, Effort};
pub use config::{Config, ConfigPatch, Scope};
pub use delete::Deletion;
pub use error::RegistryError;
pub use lookup::Visibility;
pub use names::{Guid, MAX_NAME_BYTES, SchemaId, Subject, VersionNumber, VersionSelector};
pub use records::{Content, Reference, StoredSchema, Version};
pub use register::{Admission, Registration};
pub use state::{Key, Registry};
pub use submission::{Candidate, Submission, SubmittedReference};
