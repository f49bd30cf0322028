//! The catalog that people browse. Each page is a template and the struct that fills it.

mod assets;
mod diagram;
mod diff;
mod event_type;
mod heading;
mod history;
mod index;
mod links;
mod listing;
mod page;
mod paging;
mod search;
mod services;
mod subjects;
mod try_it;
mod wording;

use std::sync::Arc;

use axum::{Router, routing::get};

pub(super) use page::{error_response, redirect};

use super::App;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/ui", get(index::types))
        .route("/ui/map", get(index::map))
        .route("/ui/event-types/{type}", get(event_type::show))
        .route("/ui/event-types/{type}/history", get(history::of_type))
        .route("/ui/event-types/{type}/try", get(try_it::show).post(try_it::submit))
        .route("/ui/services", get(services::list))
        .route("/ui/services/{service}", get(services::show))
        .route("/ui/subjects", get(subjects::list))
        .route("/ui/subjects/{subject}", get(subjects::show))
        .route("/ui/subjects/{subject}/history", get(history::of_subject))
        .merge(assets::routes())
}
