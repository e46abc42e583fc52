use std::time::Duration;

/// How long an app may take to answer about its controls.
pub const APP_SILENCE: Duration = Duration::from_secs(10);
pub const APP_START: Duration = Duration::from_secs(60);
