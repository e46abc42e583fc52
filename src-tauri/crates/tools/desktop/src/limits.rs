//! | The desktop | {TYPED_CHARACTERS} characters typed in a call; a key or button held for {LONGEST_HOLD}; a wait of {LONGEST_DESKTOP_WAIT}; {APP_START} for an app to show its window and {APP_SILENCE} to answer; {CONTROL_WAIT} for a control that is named to show; {CONTROLS_IN_A_WINDOW} controls in a window; {LONGEST_DESKTOP_WAIT} for your answer when a Wayland desktop asks for permission |

use std::time::Duration;

pub(crate) use deskhand_outline::limits::TYPED_CHARACTERS;
pub(crate) use deskhand_process::limits::{APP_SILENCE, APP_START};

/// How long a key or a mouse button may stay down.
pub const LONGEST_HOLD: Duration = Duration::from_secs(30);
pub const LONGEST_DESKTOP_WAIT: Duration = Duration::from_secs(120);
pub const CONTROL_WAIT: Duration = Duration::from_secs(5);
pub const CONTROLS_IN_A_WINDOW: usize = 5000;
