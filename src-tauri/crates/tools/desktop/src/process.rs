//! What Linux tells of an app's process. Elsewhere nothing is known.

use std::fs;

fn read(pid: u32, what: &str) -> Option<String> {
    fs::read_to_string(format!("/proc/{pid}/{what}")).ok()
}

/// A field of `stat`, counted from the state. The name before it may hold anything.
fn field(stat: &str, index: usize) -> Option<&str> {
    stat.rsplit_once(')')?.1.split_whitespace().nth(index)
}

fn state(pid: u32) -> Option<char> {
    field(&read(pid, "stat")?, 0)?.chars().next()
}

#[cfg(target_os = "linux")]
pub fn parent(pid: u32) -> Option<u32> {
    field(&read(pid, "stat")?, 1)?.parse().ok()
}

/// Zero where the session's leader is outside this PID namespace, as in a container. That is why
/// this is not rustix's `getsid`, which panics there.
pub fn session(pid: u32) -> Option<u32> {
    field(&read(pid, "stat")?, 3)?.parse().ok()
}

#[cfg(target_os = "linux")]
pub fn program(pid: u32) -> String {
    let path = fs::read_link(format!("/proc/{pid}/exe")).ok();
    let path = path.map(|path| path.to_string_lossy().into_owned());
    // A process that guards its memory hides its program too.
    path.or_else(|| read(pid, "comm")).unwrap_or_default()
}

/// Every program that is built on Chromium has its resources beside it.
pub fn is_chromium(pid: u32) -> bool {
    let program = fs::read_link(format!("/proc/{pid}/exe"));
    program.is_ok_and(|path| path.with_file_name("resources.pak").exists())
}

fn children(pid: u32) -> Vec<u32> {
    let listed = read(pid, &format!("task/{pid}/children")).unwrap_or_default();
    listed
        .split_whitespace()
        .filter_map(|it| it.parse().ok())
        .collect()
}

/// The other programs that it has started, such as its plug-ins.
pub fn helpers(pid: u32) -> Vec<u32> {
    let program = |pid| fs::read_link(format!("/proc/{pid}/exe")).ok();
    let mut all = children(pid);
    all.retain(|it| program(*it).is_some_and(|own| Some(own) != program(pid)));
    all
}

/// Its main thread, or that of a helper, is computing or waiting for the disk.
pub fn is_busy(pid: u32) -> bool {
    children(pid)
        .into_iter()
        .chain([pid])
        .any(|pid| matches!(state(pid), Some('R' | 'D')))
}

pub fn has_ended(pid: u32) -> bool {
    cfg!(target_os = "linux") && pid != 0 && matches!(state(pid), None | Some('Z' | 'X'))
}

/// It lives on only to say that it has crashed, as LibreOffice does. A signal is blocked for as
/// long as its handler runs.
pub fn handles_a_crash(pid: u32) -> bool {
    const ABORT_OR_BAD_ADDRESS: u64 = 1 << (6 - 1) | 1 << (11 - 1);
    let blocked = read(pid, "status").and_then(|status| {
        let mask = status
            .lines()
            .find_map(|line| line.strip_prefix("SigBlk:"))?;
        u64::from_str_radix(mask.trim(), 16).ok()
    });
    blocked.is_some_and(|mask| mask & ABORT_OR_BAD_ADDRESS != 0)
}

#[cfg(test)]
mod tests {
    use super::field;

    #[test]
    fn a_session_is_read_whatever_the_name_and_wherever_its_leader() {
        assert_eq!(field("7 (a) 1 (b) S 1 7 42 0 -1", 3), Some("42"));
        assert_eq!(field("7 (mousepad) S 1 0 0 0 -1", 3), Some("0"));
        assert_eq!(field("", 3), None);
    }
}
