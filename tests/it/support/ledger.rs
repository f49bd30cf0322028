//! Writing and reading through a fault, to see afterwards what was kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Client, Server, eventually, numbered};

/// Registers distinct schemas, and remembers each that was acknowledged.
#[derive(Default)]
pub struct Ledger {
    attempts: AtomicUsize,
    acknowledged: Mutex<Vec<Entry>>,
}

/// The schema `numbered(number)`, in the subject `s-{number}`.
#[derive(Clone)]
struct Entry {
    number: usize,
    id: Value,
}

impl Ledger {
    /// Writes and reads on each of `nodes`, from before `fault` until it returns.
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
                        self.read(node);
                    }
                });
            }
        });
    }

    /// Says whether the write was acknowledged.
    fn write(&self, node: &Client) -> bool {
        let number = self.attempts.fetch_add(1, Ordering::Relaxed);
        match node.register(&format!("s-{number}"), numbered(number)).try_send() {
            Ok(answer) if answer.status != 503 => {
                let id = answer.has_status(200)["id"].clone();
                self.acknowledged.lock().unwrap().push(Entry { number, id });
                return true;
            }
            Ok(refusal) => drop(refusal.has_header("retry-after", "")),
            Err(_) => {}
        }
        // Down for now: leave the processor to whatever is recovering.
        thread::sleep(Duration::from_millis(10));
        false
    }

    /// A node may fail to confirm the newest write, whichever node took it, but never denies it.
    fn read(&self, node: &Client) {
        let newest = self.acknowledged.lock().unwrap().last().cloned();
        let Some(Entry { number, id }) = newest else { return };
        match node.get(&format!("/subjects/s-{number}/versions/latest")).try_send() {
            Ok(answer) if answer.status != 503 => {
                answer.has_status(200).has(json!({"id": id, "version": 1}));
            }
            _ => {}
        }
    }

    /// Waits until this very node acknowledges a write.
    pub fn await_write(&self, node: &Client) {
        eventually("the node takes a write", || self.write(node));
    }

    pub fn await_more(&self) {
        let count = || self.acknowledged.lock().unwrap().len();
        let goal = count() + 20;
        eventually("more writes are acknowledged", || count() >= goal);
    }

    /// Expects every acknowledged id to give the acknowledged schema.
    pub fn audit(&self, node: &Client) {
        let is_confirmed = || node.get("/subjects").send().header("eventry-degraded").is_none();
        eventually("the node reaches its database", is_confirmed);
        for Entry { number, id } in self.acknowledged.lock().unwrap().iter() {
            node.get(&format!("/schemas/ids/{id}/schema")).gives(200).is(numbered(*number));
        }
    }
}
