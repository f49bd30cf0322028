//! A whole server in this process, with its database in memory and no socket. A dry run is a real
//! import into it, so the two cannot disagree.

use std::sync::Arc;

use anyhow::anyhow;
use axum::body::{Body, to_bytes};
use clap::{Args as _, FromArgMatches};
use eventry_core::{access::Role, decide::Settings};
use eventry_schema::STACK_BYTES;
use tokio::runtime::Builder;

use crate::{
    cli::remote::{Remote, RemoteResponse},
    http::{Access, App, Gate, Limits},
    node::Node,
    store::Database,
};

/// An empty registry, which lasts as long as the value that calls it.
pub fn start(max_schema_bytes: Option<usize>) -> anyhow::Result<Remote> {
    let options = Limits::augment_args(clap::Command::new("")).mut_args(|option| option.env(None));
    let mut limits = Limits::from_arg_matches(&options.try_get_matches_from([""])?)?;
    limits.max_schema_bytes = max_schema_bytes.unwrap_or(limits.max_schema_bytes);

    let runtime =
        Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    let started = Node::start(Database::in_memory(), Settings::DEFAULT, limits.max_waiting, false);
    let (node, mut tasks) =
        runtime.block_on(started).map_err(|cause| anyhow!("cannot start a dry run: {cause}"))?;
    tasks.detach_all();
    let access = Access::new(None, None, Some(Role::Admin), true);
    let gate = Arc::new(Gate::new(App { node, limits, access, metrics: None }));

    Ok(Remote::in_process("the copy in memory", move |request| {
        let gate = gate.clone();
        runtime.block_on(runtime.spawn(async move {
            let Ok(response) = gate.handle(request.map(Body::from)).await;
            let status = response.status();
            Ok(RemoteResponse {
                status,
                body: to_bytes(response.into_body(), usize::MAX).await?.into(),
            })
        }))?
    }))
}
