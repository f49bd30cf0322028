//! Confluent Schema Registry's REST API.

mod compatibility;
mod config;
mod contexts;
mod docs;
mod error;
mod media;
mod modes;
mod params;
mod request;
mod response;
mod schemas;
mod server;
mod subjects;
mod versions;

use utoipa_axum::routes;

pub(super) use contexts::without_context_prefix;
pub(super) use error::{ErrorBody, error_response};
pub(super) use media::negotiate;
pub(super) use server::unsupported;

use super::Routes;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(subjects::list_subjects))
        .routes(routes!(subjects::look_up, subjects::delete_subject))
        .routes(routes!(subjects::get_by_metadata))
        .routes(routes!(versions::register, versions::list_versions))
        .routes(routes!(versions::get_version, versions::delete_version))
        .routes(routes!(versions::get_version_text))
        .routes(routes!(versions::list_referrers))
        .routes(routes!(schemas::list_schemas))
        .routes(routes!(schemas::list_formats))
        .routes(routes!(schemas::get_by_id))
        .routes(routes!(schemas::get_text_by_id))
        .routes(routes!(schemas::list_subjects_of_id))
        .routes(routes!(schemas::list_versions_of_id))
        .routes(routes!(schemas::get_by_guid))
        .routes(routes!(schemas::list_ids_of_guid))
        .routes(routes!(compatibility::check_against_history))
        .routes(routes!(compatibility::check_against_version))
        .routes(routes!(config::get_global, config::put_global, config::delete_global))
        .routes(routes!(config::get_config, config::put_config, config::delete_config))
        .routes(routes!(modes::get_global_mode, modes::put_global_mode, modes::delete_global_mode))
        .routes(routes!(modes::get_mode, modes::put_mode, modes::delete_mode))
        .routes(routes!(contexts::list_contexts))
        .routes(routes!(contexts::delete_context))
        .routes(routes!(server::root, server::root_by_post))
        .routes(routes!(server::cluster_ids))
        .routes(routes!(server::server_version))
        .routes(routes!(server::deployment))
        .routes(routes!(server::associations))
}
