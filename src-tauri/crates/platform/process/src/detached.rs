//! Programs that outlive Deskhand.

use std::{
    io,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus},
    thread,
};

/// Dropping this leaves the program running.
#[derive(Debug)]
pub struct Detached {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    id: u32,
    child: Option<Child>,
}

impl Detached {
    pub(crate) fn start(command: Command) -> io::Result<Self> {
        let mut child = spawn_apart(command)?;
        Ok(Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            id: child.id(),
            child: Some(child),
        })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    /// Tells a launch that failed at once from one that worked.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.as_mut().map_or(Ok(None), Child::try_wait)
    }
}

impl Drop for Detached {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            // Or it would stay a zombie for as long as Deskhand runs.
            let _ = thread::Builder::new().spawn(move || child.wait());
        }
    }
}

/// In a session of its own, out of reach of Ctrl+C and of a closing terminal.
#[cfg(unix)]
#[allow(unsafe_code)] // The standard library has no stable way to start a session.
fn spawn_apart(mut command: Command) -> io::Result<Child> {
    use std::os::unix::process::CommandExt;
    // SAFETY: system calls may be made between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            crate::descriptors::keep_only_stdio();
            Ok(())
        });
    }
    command.spawn()
}

#[cfg(windows)]
fn spawn_apart(mut command: Command) -> io::Result<Child> {
    use std::os::windows::process::CommandExt;
    use windows_sys::Win32::System::Threading::{
        CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS,
    };
    let apart = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    // A job that Deskhand itself is in may forbid leaving it.
    let left_job = command
        .creation_flags(apart | CREATE_BREAKAWAY_FROM_JOB)
        .spawn();
    left_job.or_else(|_| command.creation_flags(apart).spawn())
}
