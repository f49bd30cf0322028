//! Makes a value look like a model, as far as it stays acceptable.

use serde_json::Value;

use crate::{budget::Budget, pointer::pointer_to};

/// Copies the model into the payload at the pointer `at`, or else as many of its parts as leave the
/// payload acceptable.
pub fn overlay(
    payload: &mut Value,
    at: &str,
    model: &Value,
    budget: &Budget,
    is_acceptable: &dyn Fn(&Value) -> bool,
) {
    let Some(place) = payload.pointer_mut(at).filter(|_| budget.spend(1000).is_ok()) else {
        return;
    };
    let own = std::mem::replace(place, model.clone());
    if own == *model || is_acceptable(payload) {
        return;
    }
    *payload.pointer_mut(at).expect("it was just there") = own.clone();
    match (own, model) {
        (Value::Array(own), Value::Array(model)) => {
            for (index, element) in model.iter().cycle().take(own.len()).enumerate() {
                overlay(payload, &format!("{at}/{index}"), element, budget, is_acceptable);
            }
        }
        (Value::Object(own), Value::Object(model)) => {
            fn members<'v>(
                payload: &'v mut Value,
                at: &str,
            ) -> &'v mut serde_json::Map<String, Value> {
                payload.pointer_mut(at).and_then(Value::as_object_mut).expect("it was just there")
            }
            // Moving each key to the front, from the last to the first, gives the model's order.
            for (key, member) in model.iter().rev().take_while(|_| budget.spend(1000).is_ok()) {
                let value = own.get(key).unwrap_or(member).clone();
                members(payload, at).shift_insert(0, key.clone(), value);
                if own.contains_key(key) {
                    overlay(
                        payload,
                        &format!("{at}{}", pointer_to(key)),
                        member,
                        budget,
                        is_acceptable,
                    );
                } else if !is_acceptable(payload) {
                    members(payload, at).shift_remove(key);
                }
            }
        }
        _ => {}
    }
}
