//! The keeper. It is a fork of a process with threads that never calls `exec`, so everything here
//! is limited to system calls: no allocation, no lock, no panic.

use std::{
    io,
    mem::zeroed,
    os::fd::RawFd,
    ptr::{null, null_mut},
    time::{Duration, Instant},
};

use libc::{c_int, pid_t};

#[cfg(target_os = "linux")]
use super::linux as system;
#[cfg(target_os = "macos")]
use super::macos as system;
use crate::descriptors::{self, When};

/// Enough to remove a lock file.
const POLITE: Duration = Duration::from_millis(500);
/// A process of another user, or one stuck in the kernel, cannot be ended.
const GIVE_UP: Duration = Duration::from_secs(5);
const LIFELINE: RawFd = 0;

/// Called between fork and exec. Forks once more, and returns only in the new process, which goes
/// on to become the program.
pub(super) fn split(lifeline: RawFd) -> io::Result<()> {
    // SAFETY: system calls on local values.
    unsafe {
        // Away from the terminal, so that Ctrl+C reaches Deskhand alone and nothing can prompt.
        libc::setsid();
        system::adopt_orphans();
        let (mut all, mut before) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut before);
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setsid();
                system::end_with_parent();
                descriptors::keep_only_stdio();
                libc::sigprocmask(libc::SIG_SETMASK, &before, null_mut());
                Ok(())
            }
            program => {
                libc::dup2(lifeline, LIFELINE);
                send(program);
                descriptors::close_from(LIFELINE + 1, When::Now);
                libc::chdir(c"/".as_ptr());
                system::shed_parent();
                keep(program);
                libc::_exit(0)
            }
        }
    }
}

fn keep(program: pid_t) {
    extern "C" fn wake(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t) };
    let mut family = system::Family::new(program);
    while reap(program) | family.has_strays() {
        if pause(system::WATCH_EVERY, true) {
            return end(program, &mut family);
        }
    }
}

fn end(program: pid_t, family: &mut system::Family) {
    let start = Instant::now();
    family.signal(libc::SIGTERM);
    while (reap(program) | family.has_strays()) && start.elapsed() < GIVE_UP {
        if start.elapsed() >= POLITE {
            family.signal(libc::SIGKILL);
        }
        pause(Some(Duration::from_millis(10)), false);
    }
}

/// Collects those that have ended, and says whether any child is left.
fn reap(program: pid_t) -> bool {
    loop {
        let mut status = 0;
        // SAFETY: writes to a local.
        match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
            -1 => return false,
            0 => return true,
            ended if ended == program => send(status),
            _ => {}
        }
    }
}

fn send(number: c_int) {
    // SAFETY: reads a local. SIGPIPE is blocked.
    unsafe { libc::write(LIFELINE, (&raw const number).cast(), size_of::<c_int>()) };
}

/// Sleeps until a child ends or the time is up. Returns true if the watched lifeline was cut.
fn pause(at_most: Option<Duration>, watch_lifeline: bool) -> bool {
    let timeout = at_most.map(|time| libc::timespec {
        tv_sec: time.as_secs() as _,
        tv_nsec: time.subsec_nanos() as _,
    });
    let timeout = timeout.as_ref().map_or(null(), std::ptr::from_ref);
    // SAFETY: system calls on local values.
    unsafe {
        let (mut blocked, mut watched) = (zeroed(), zeroed());
        libc::sigfillset(&mut blocked);
        libc::sigdelset(&mut blocked, libc::SIGCHLD);
        if watch_lifeline {
            libc::FD_SET(LIFELINE, &mut watched);
        }
        let none = null_mut();
        libc::pselect(LIFELINE + 1, &mut watched, none, none, timeout, &blocked) > 0
    }
}
