//! Every write, as a pure function of the state and the request. The Confluent routes, the native
//! routes and a dry run all come through here, so they cannot disagree.

mod adoption;
mod apply;
mod bundle;
mod change;
mod compatibility;
mod consumers;
mod deprecations;
mod disruption;
mod envelopes;
mod event_types;
mod judgement;
mod keys;
mod plan;
mod reserved;
mod schemas;
mod settings;
mod shared_exchange;
mod subjects;
mod subscriptions;
mod transaction;

pub use bundle::{Bundle, BundledDefinition, BundledExample, BundledReference, BundledSchema};
pub use change::{Action, Change};
pub use compatibility::Against;
pub use judgement::Judgement;
pub use keys::AdminAccess;
pub use plan::{Cause, Item, ItemKind, Obstacle, Plan, PlannedChange, Status};
pub use schemas::Registered;
pub use settings::{Force, Settings};
pub use transaction::{Saved, Transaction};
