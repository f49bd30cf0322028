//! Confluent's API at the root, our own under `/api/v1`, the pages under `/ui`, and what they share.

mod access;
mod app;
mod area;
mod author;
mod client;
mod compression;
mod confluent;
mod drain;
mod error;
mod extract;
mod gate;
mod health;
mod json;
mod limits;
mod loopback;
mod metrics;
mod native;
mod openapi;
mod router;
mod server;

mod ui;

pub use access::{Access, Oidc, OidcOptions};
pub use app::App;
pub use client::client_builder;
pub use gate::Gate;
pub use limits::Limits;
pub use loopback::is_loopback_host;
pub use server::{Tls, serve};

use self::{
    app::{AppState, Routes},
    area::Area,
    author::Author,
    error::{ApiError, Code},
};
