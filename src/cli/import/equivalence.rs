//! Comparing documents by what they mean.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Whether two documents read as the same `T`, whichever defaults they spell out.
pub fn are_equivalent<T: DeserializeOwned + PartialEq>(a: &Value, b: &Value) -> bool {
    matches!((T::deserialize(a), T::deserialize(b)), (Ok(a), Ok(b)) if a == b)
}
