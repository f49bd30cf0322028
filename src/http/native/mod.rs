//! Eventry's own API.

mod apply;
mod asyncapi;
mod changes;
mod compatibility;
mod deliveries;
mod envelopes;
mod event_types;
mod examples;
mod export;
mod inputs;
mod keys;
mod payloads;
mod problem;
mod query;
mod rabbitmq;
mod request;
mod revisions;
mod saved;
mod subscriptions;
mod validate;
mod verdict;

use utoipa_axum::routes;

pub(super) use inputs::PathInputs;
pub(super) use problem::{PROBLEM_JSON, Problem, problem_response};

use super::Routes;

pub(super) const PREFIX: &str = "/api/v1";

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(validate::validate_event))
        .routes(routes!(validate::validate_batch))
        .routes(routes!(validate::validate_for_type))
        .routes(routes!(payloads::validate_for_subject))
        .routes(routes!(payloads::validate_for_id))
        .routes(routes!(event_types::list_types))
        .routes(routes!(event_types::put_type, event_types::get_type, event_types::delete_type))
        .routes(routes!(revisions::add_revision, revisions::list_revisions))
        .routes(routes!(revisions::delete_revision))
        .routes(routes!(revisions::find_revision))
        .routes(routes!(compatibility::compare))
        .routes(routes!(apply::apply))
        .routes(routes!(export::get_export))
        .routes(routes!(asyncapi::get_asyncapi))
        .routes(routes!(rabbitmq::get_rabbitmq_definitions))
        .routes(routes!(envelopes::list_envelopes))
        .routes(routes!(envelopes::put_envelope, envelopes::get_envelope))
        .routes(routes!(keys::create_key, keys::list_keys))
        .routes(routes!(keys::delete_key))
        .routes(routes!(changes::list_changes))
        .routes(routes!(subscriptions::list_subscriptions))
        .routes(routes!(
            subscriptions::put_subscription,
            subscriptions::get_subscription,
            subscriptions::delete_subscription
        ))
        .routes(routes!(deliveries::list_deliveries))
        .routes(routes!(deliveries::replay))
        .routes(routes!(subscriptions::get_change_events))
}
