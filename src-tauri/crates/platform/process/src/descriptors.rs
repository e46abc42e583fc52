//! Closing the files that a fork inherits. Only system calls are made, as it may not allocate.

use std::os::fd::RawFd;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum When {
    Now,
    OnExec,
}

/// Leaves a program its three streams. WebKit leaves files open for every child, and so may whoever
/// started Deskhand; a sandbox cannot guard a file that is open already.
pub(crate) fn keep_only_stdio() {
    close_from(3, When::OnExec);
}

#[allow(unsafe_code)] // The standard library has no way to do this.
pub(crate) fn close_from(first: RawFd, when: When) {
    // SAFETY: the descriptors may not exist, and the fork uses none of them once they are closed.
    unsafe {
        #[cfg(target_os = "linux")]
        {
            let flags = libc::CLOSE_RANGE_CLOEXEC * u32::from(when == When::OnExec);
            if libc::syscall(libc::SYS_close_range, first, u32::MAX, flags) == 0 {
                return;
            }
        }
        for descriptor in first..libc::getdtablesize().min(1 << 16) {
            match when {
                When::Now => libc::close(descriptor),
                When::OnExec => libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC),
            };
        }
    }
}
