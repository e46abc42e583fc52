//! The keeper on Linux, where it inherits every orphan. Only system calls; see `keeper`.

use std::{ffi::CStr, mem::MaybeUninit, os::fd::OwnedFd, time::Duration};

use libc::{c_int, pid_t};
use rustix::fs::{CWD, Mode, OFlags, RawDir, openat};

pub const WATCH_EVERY: Option<Duration> = None;

pub fn adopt_orphans() {
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

pub fn end_with_parent() {
    let _ = rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
}

/// Gives up Deskhand's name, so that killing by name spares the keeper, and its heap, which would
/// otherwise be kept alive as a second copy.
pub fn shed_parent() {
    // SAFETY: a constant string.
    unsafe { libc::prctl(libc::PR_SET_NAME, c"keeper".as_ptr()) };
    wipe_command_line();
    let Some(maps) = open(CWD, c"/proc/self/maps") else {
        return;
    };
    let (mut chunk, mut line, mut length) = ([0; 4096], [0; 128], 0);
    // SAFETY: only takes an address.
    let in_use = [line.as_ptr() as usize, unsafe { libc::__errno_location() }
        as usize];
    while let Ok(read @ 1..) = rustix::io::read(&maps, &mut chunk) {
        for &byte in chunk.iter().take(read) {
            if byte != b'\n' {
                if let Some(slot) = line.get_mut(length) {
                    *slot = byte;
                    length += 1;
                }
            } else if let Some(heap) = line.get(..std::mem::take(&mut length)).and_then(heap_in)
                && !in_use.iter().any(|address| heap.contains(address))
            {
                // SAFETY: not this thread's stack or locals, and the keeper reads nothing else.
                unsafe { libc::madvise(heap.start as *mut _, heap.len(), libc::MADV_DONTNEED) };
            }
        }
    }
}

/// The environment, with its keys, follows the command line in memory and goes with it.
fn wipe_command_line() -> Option<()> {
    let mut stat = [0; 2048];
    let mut fields = stat_fields(open(CWD, c"/proc/self/stat")?, &mut stat)?;
    let start: usize = fields.nth(45)?.parse().ok()?;
    let end: usize = fields.nth(2)?.parse().ok()?;
    let length = end.checked_sub(start).filter(|_| start != 0)?;
    // SAFETY: the kernel put these strings on the first stack, and nothing here reads them.
    unsafe { std::ptr::write_bytes(start as *mut u8, 0, length) };
    Some(())
}

/// Small anonymous mappings are spared: they hold the state of the loader and the C library.
fn heap_in(line: &[u8]) -> Option<std::ops::Range<usize>> {
    let mut fields = str::from_utf8(line).ok()?.split_ascii_whitespace();
    let (start, end) = fields.next()?.split_once('-')?;
    let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
    let private = fields.next()? == "rw-p";
    let anonymous = matches!(fields.nth(3), None | Some("[heap]"));
    (private && anonymous && range.len() >= 1 << 20).then_some(range)
}

pub struct Family;

impl Family {
    pub fn new(_program: pid_t) -> Self {
        Self
    }

    /// Every descendant ends up as a child.
    pub fn has_strays(&mut self) -> bool {
        false
    }

    /// Signals each child, with the group that it leads. An id cannot have been reused, as a child
    /// keeps its id until the keeper collects it.
    pub fn signal(&mut self, signal: c_int) {
        let Some(processes) = open(CWD, c"/proc") else {
            return;
        };
        let keeper = rustix::process::getpid().as_raw_pid();
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut entries = RawDir::new(&processes, &mut buffer);
        while let Some(Ok(entry)) = entries.next() {
            let name = entry.file_name();
            if let Some(id) = name.to_str().ok().and_then(|id| id.parse::<pid_t>().ok())
                && parent_of(&processes, name) == Some(keeper)
            {
                // SAFETY: takes no pointer.
                unsafe {
                    if libc::killpg(id, signal) != 0 {
                        libc::kill(id, signal);
                    }
                }
            }
        }
    }
}

fn parent_of(processes: &OwnedFd, id: &CStr) -> Option<pid_t> {
    let stat = open(open(processes, id)?, c"stat")?;
    stat_fields(stat, &mut [0; 256])?.nth(1)?.parse().ok()
}

/// Those after the name in "id (name) state parent …", where the name can hold anything.
fn stat_fields(stat: OwnedFd, buffer: &mut [u8]) -> Option<std::str::SplitAsciiWhitespace<'_>> {
    let length = rustix::io::read(stat, &mut *buffer).ok()?;
    let after_name = buffer.get(..length)?.rsplit(|byte| *byte == b')').next()?;
    Some(str::from_utf8(after_name).ok()?.split_ascii_whitespace())
}

fn open(folder: impl std::os::fd::AsFd, name: &CStr) -> Option<OwnedFd> {
    openat(folder, name, OFlags::RDONLY, Mode::empty()).ok()
}
