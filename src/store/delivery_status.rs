//! The column `status` of the outbox. Its names are stored, and so they never change.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::ToSchema;

/// Whether a change event is still to be delivered, has been delivered, or was given up on.
#[derive(Clone, Copy, Default, Serialize, Deserialize, IntoStaticStr, ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    #[default]
    DeadLetter,
}
