use std::time::Duration;

pub const DIALOG_ARMING: Duration = Duration::from_millis(750);
