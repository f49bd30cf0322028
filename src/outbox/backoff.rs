//! The wait between the attempts to deliver one event.

use std::time::Duration;

pub(super) const MAX_BACKOFF: Duration = Duration::from_secs(300);

/// The wait after this many failures. It starts at one second, and doubles up to five minutes.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_secs(2_u64.saturating_pow(failures.saturating_sub(1))).min(MAX_BACKOFF)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_from_one_second_to_five_minutes() {
        let waits = [1, 2, 3, 9, 10, u32::MAX].map(|failures| backoff(failures).as_secs());
        assert_eq!(waits, [1, 2, 4, 256, 300, 300]);
    }
}
