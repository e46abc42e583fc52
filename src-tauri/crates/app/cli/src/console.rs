//! The terminal's own settings. Where the input is no terminal, these do nothing.

pub use system::*;

#[cfg(unix)]
mod system {
    use std::io::stdin;

    use rustix::termios::{
        LocalModes, OptionalActions, QueueSelector, tcflush, tcgetattr, tcsetattr,
    };

    pub fn discard_typed() {
        let _ = tcflush(stdin(), QueueSelector::IFlush);
    }

    pub fn set_echo(on: bool) {
        if let Ok(mut modes) = tcgetattr(stdin()) {
            modes.local_modes.set(LocalModes::ECHO, on);
            let _ = tcsetattr(stdin(), OptionalActions::Now, &modes);
        }
    }
}

#[cfg(windows)]
#[allow(unsafe_code)]
mod system {
    use std::{io::stdin, os::windows::io::AsRawHandle};

    use windows_sys::Win32::System::Console::{
        ENABLE_ECHO_INPUT, FlushConsoleInputBuffer, GetConsoleMode, SetConsoleMode,
    };

    pub fn discard_typed() {
        // SAFETY: a handle that is no console's makes it fail.
        unsafe { FlushConsoleInputBuffer(stdin().as_raw_handle()) };
    }

    pub fn set_echo(on: bool) {
        let (input, mut mode) = (stdin().as_raw_handle(), 0);
        let echo = if on { ENABLE_ECHO_INPUT } else { 0 };
        // SAFETY: as above, and the mode is written to a local.
        unsafe {
            if GetConsoleMode(input, &mut mode) != 0 {
                SetConsoleMode(input, mode & !ENABLE_ECHO_INPUT | echo);
            }
        }
    }
}
