//! The options that decisions depend on, in the core's terms.

use eventry_core::{Limit, decide::Settings};

pub const DEFAULT_NOTICE_DAYS: u16 = Settings::DEFAULT.deprecation_notice_days.value;

pub fn with_notice_days(days: u16) -> Settings {
    Settings { deprecation_notice_days: Limit::set_by("--deprecation-notice-days", days) }
}
