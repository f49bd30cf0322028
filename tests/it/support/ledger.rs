//! Writing through a fault, to see afterwards what was kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::{Client, Server, eventually, numbered};

/// Registers distinct schemas, and remembers each that was acknowledged.
#[derive(Default)]
pub struct Ledger {
    attempts: AtomicUsize,
    /// Ids, and their schemas.
    acknowledged: Mutex<Vec<(Value, Value)>>,
}

impl Ledger {
    /// Keeps a writer busy on each of `nodes`, from before `fault` until it returns.
    pub fn write_during(&self, nodes: &[&Server], fault: impl FnOnce() + Send) {
        thread::scope(|scope| {
            let fault = Arc::new(scope.spawn(|| {
                self.await_more();
                fault();
            }));
            for node in nodes {
                let fault = Arc::clone(&fault);
                scope.spawn(move || {
                    while !fault.is_finished() {
                        self.write(node);
                    }
                });
            }
        });
    }

    fn write(&self, node: &Client) {
        let number = self.attempts.fetch_add(1, Ordering::Relaxed);
        match node.register(&format!("s-{number}"), numbered(number)).try_send() {
            Ok(answer) if answer.status != 503 => {
                let id = answer.has_status(200)["id"].clone();
                self.acknowledged.lock().unwrap().push((id, numbered(number)));
            }
            // Down for now: leave the processor to whatever is recovering.
            _ => thread::sleep(Duration::from_millis(10)),
        }
    }

    pub fn await_more(&self) {
        let count = || self.acknowledged.lock().unwrap().len();
        let goal = count() + 20;
        eventually("more writes are acknowledged", || count() >= goal);
    }

    /// Expects every acknowledged id to give the acknowledged schema.
    pub fn audit(&self, node: &Client) {
        for (id, schema) in self.acknowledged.lock().unwrap().iter() {
            node.get(&format!("/schemas/ids/{id}/schema")).gives(200).is(schema.clone());
        }
    }
}
