//! What a program is given of Deskhand's open files: its three streams, and no more.

/// Called between fork and exec, so it makes only system calls. WebKit leaves files open for every
/// child, and so may whoever started Deskhand; a sandbox cannot guard a file that is open already.
#[allow(unsafe_code)] // The standard library has no way to do this.
pub(crate) fn withhold() {
    const FIRST: libc::c_int = 3;
    // SAFETY: only sets a flag, on descriptors that may not exist.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(
            libc::SYS_close_range,
            FIRST,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        ) == 0
        {
            return;
        }
        for descriptor in FIRST..libc::getdtablesize().min(1 << 16) {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
        }
    }
}
