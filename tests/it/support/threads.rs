//! Racing and waiting.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

/// Long enough for the busiest machine: it is there to end a hang, not to measure speed.
const WAIT_TIMEOUT: Duration = Duration::from_secs(60);

/// Runs `work(0)` to `work(count - 1)` on threads that all start at the same moment.
pub fn concurrently<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = Barrier::new(count);
    let run = |index| {
        start.wait();
        work(index)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|index| scope.spawn(move || run(index))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}
