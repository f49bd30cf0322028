//! What a node does when the database has gone back in time.

use std::sync::Arc;

use eventry_core::{
    State,
    access::Caller,
    decide::{Settings, Transaction},
    registry::{Checks, ContextRecord, Registry, SchemaId, Version},
};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::replica::Replica;
use crate::store::{Connection, Snapshot, StoreError};

/// Other nodes may have given out ids that this one has not seen yet, and may notice the restore
/// later or never. This many cover some seconds of writing at full speed.
const UNSEEN_IDS: i32 = 10_000;

/// Messages still carry the lost ids, so neither they nor the lost revision numbers are given out
/// again, and the lost versions are saved before the node forgets them.
pub(super) async fn recover(
    connection: &mut Connection,
    replica: &Replica,
) -> Result<(), StoreError> {
    let known = replica.current();
    if known.state.api_keys.is_registry_closed() {
        connection.close_registry().await?;
    }
    let restored = connection.catch_up(Arc::default()).await?;
    let (from, to) = (known.state.sequence, restored.state.sequence);
    let restored = carry_over(connection, restored, &known.state).await?;
    tracing::error!(from, to, "the database was restored to an earlier state");

    let lost = lost_versions(&known.state.registry, &restored.state.registry);
    if !lost.is_empty() {
        let file =
            format!("eventry-lost-{}-{}.jsonl", Timestamp::now().as_second(), std::process::id());
        match tokio::task::block_in_place(|| std::fs::write(&file, &lost)) {
            Ok(()) => tracing::error!(file, "saved the versions that the restore lost"),
            // The log is then the only copy.
            Err(cause) => tracing::error!(file, %cause, lost, "could not save the lost versions"),
        }
    }
    replica.reset(restored);
    Ok(())
}

fn with_unseen_ids(known: &Registry) -> Registry {
    let mut used = known.clone();
    for (context, record) in known.contexts() {
        let last_id = SchemaId(record.last_id.0.saturating_add(UNSEEN_IDS));
        used.put_context(context.clone(), ContextRecord { last_id, ..*record });
    }
    used
}

/// Stores what no restore may undo: that ids and revision numbers are used.
async fn carry_over(
    connection: &mut Connection,
    restored: Arc<Snapshot>,
    known: &State,
) -> Result<Arc<Snapshot>, StoreError> {
    let locked = connection.lock(restored).await?;
    let (mut checks, settings) = (Checks::default(), Settings::DEFAULT);
    let caller = Caller::admin("restore");
    let mut transaction =
        Transaction::new(locked.state.clone(), &mut checks, settings, Timestamp::now(), &caller);
    transaction.reserve_ids(&with_unseen_ids(&known.registry));
    let (state, changes) = transaction.finish();
    if changes.is_empty() {
        return connection.unlock().await.map(|()| locked);
    }
    let next = Arc::new(Snapshot::new(state));
    connection.commit(&locked.state, &next, &changes).await.map(|()| next)
}

/// One line a version, in the shape of Confluent's import request.
fn lost_versions(known: &Registry, restored: &Registry) -> String {
    let is_lost = |old: &&Arc<Version>| {
        let kept = restored.version(&old.subject, old.number).map(|kept| &kept.schema);
        kept.is_none_or(|kept| (kept.id(), kept.guid) != (old.schema.id(), old.schema.guid))
    };
    let versions = known.subjects("").flat_map(|subject| known.versions(subject));
    versions.filter(is_lost).map(|version| format!("{}\n", describe(version))).collect()
}

fn describe(version: &Version) -> Value {
    let content = &version.schema.content;
    json!({
        "subject": version.subject,
        "version": version.number,
        "id": version.schema.id(),
        "guid": version.schema.guid,
        "revision": version.revision,
        "deleted": version.deleted,
        "schemaType": content.format,
        "references": content.references,
        "metadata": content.metadata,
        "ruleSet": content.rule_set,
        "schema": content.text,
    })
}
