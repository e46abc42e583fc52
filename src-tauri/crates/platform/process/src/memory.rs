//! A limit on this process's own memory, for a child that reads what nobody has checked.

#![allow(unsafe_code)] // Limits exist only as system calls.

/// Past it the process ends, without a core dump, and its last words hold "memory allocation".
#[cfg(unix)]
pub fn limit_own_memory(bytes: u64) {
    for (resource, most) in [(libc::RLIMIT_DATA, bytes), (libc::RLIMIT_CORE, 0)] {
        let limit = libc::rlimit {
            rlim_cur: most as _,
            rlim_max: most as _,
        };
        // SAFETY: reads a local. It fails only where the limit is lower already.
        unsafe { libc::setrlimit(resource, &limit) };
    }
    // macOS does not hold a process to that limit.
    if cfg!(target_os = "macos") {
        let _ = std::thread::Builder::new().spawn(move || {
            while largest_size() <= bytes {
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            eprintln!("memory allocation went past the limit");
            std::process::exit(1);
        });
    }
}

/// In bytes, on macOS.
#[cfg(unix)]
fn largest_size() -> u64 {
    // SAFETY: writes to a local, for which zeroes are valid.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss as u64
    }
}

/// Past it the process ends, and its last words hold "memory allocation".
#[cfg(windows)]
pub fn limit_own_memory(bytes: u64) {
    if let Err(error) = crate::tree::join_limited_job(bytes.try_into().unwrap_or(usize::MAX)) {
        tracing::warn!(%error, "this process has no limit on its memory");
    }
}
