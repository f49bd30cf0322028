//! What this consumer reads of the envelope.

use anyhow::{Context, Result};
use redis::streams::StreamId;
use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

#[derive(Deserialize)]
pub struct Event {
    /// All versions of one occurrence share it.
    pub id: Uuid,
    pub r#type: String,
    pub v: i64,
    pub payload: Value,
}

impl Event {
    pub fn of(entry: &StreamId) -> Result<Self> {
        let text: Vec<u8> = entry.get("event").context("the entry has no `event`")?;
        Ok(serde_json::from_slice(&text)?)
    }
}
