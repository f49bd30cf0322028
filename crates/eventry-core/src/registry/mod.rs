//! Confluent's model: contexts, subjects, versions, ids, references, config and modes, and the
//! decision on each write. It does no I/O, reads no clock, and names no schema format.

mod checks;
mod config;
mod config_scopes;
mod delete;
mod error;
mod import;
mod lookup;
mod matching;
mod metadata;
mod mode;
mod mode_scopes;
mod numbers;
mod records;
mod register;
mod rendering;
mod revisions;
mod rule_set;
mod selector;
mod state;
mod subject;
mod submission;
mod tagging;
mod versions;

pub use checks::{Checks, Effort};
pub use config::{Config, ConfigPatch};
pub use delete::Deletion;
pub use error::RegistryError;
pub use lookup::{Prefix, Visibility};
pub use matching::Match;
pub use metadata::Metadata;
pub use mode::Mode;
pub use numbers::{Guid, SchemaId, SchemaKey, VersionNumber};
pub use records::{Content, Reference, Stamp, StoredSchema, Version};
pub use register::{Admission, Registration};
pub use rendering::RenderingCache;
pub use rule_set::RuleSet;
pub use selector::VersionSelector;
pub use state::{ContextRecord, Key, Registry};
pub use subject::{Context, MAX_NAME_BYTES, Requested, Subject};
pub use submission::{Candidate, Submission, SubmittedReference};
pub use tagging::Tagging;
