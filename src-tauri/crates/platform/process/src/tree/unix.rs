//! Deskhand's end of the socket to a keeper, which sends the program's id and later its status.

use std::{
    io::{self, Read},
    net::Shutdown,
    os::{
        fd::AsRawFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    process::ExitStatus,
};

use tokio::process::{Child, Command};

use crate::sandbox::Restrict;

#[derive(Debug)]
pub(crate) struct Tree {
    /// The keeper, with the program's pipes.
    pub process: Child,
    lifeline: UnixStream,
    /// The same socket, known to the runtime.
    watched: tokio::net::UnixStream,
    id: u32,
    status: Option<ExitStatus>,
}

impl Tree {
    pub fn start(mut command: Command, restrict: Option<Restrict>) -> io::Result<Self> {
        let (mut ours, theirs) = UnixStream::pair()?;
        let lifeline = theirs.as_raw_fd();
        // SAFETY: the keeper makes only system calls; it neither allocates nor locks.
        unsafe { command.pre_exec(move || super::keeper::split(lifeline)) };
        if let Some(restrict) = restrict {
            // SAFETY: as above. It comes second, so that the keeper stays outside the sandbox.
            unsafe { command.pre_exec(restrict) };
        }
        let process = command.spawn()?;
        drop(theirs);
        // Already sent: `spawn` returns only once the keeper has closed its other descriptors.
        let mut id = [0; 4];
        ours.read_exact(&mut id)?;
        ours.set_nonblocking(true)?;
        Ok(Self {
            process,
            watched: tokio::net::UnixStream::from_std(ours.try_clone()?)?,
            lifeline: ours,
            id: u32::from_ne_bytes(id),
            status: None,
        })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        if self.status.is_none() {
            match read_status(&self.lifeline) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                status => self.status = Some(status?),
            }
        }
        Ok(self.status)
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = match self.status {
            Some(status) => status,
            None => {
                let readable = tokio::io::Interest::READABLE;
                self.watched
                    .async_io(readable, || read_status(&self.lifeline))
                    .await?
            }
        };
        Ok(*self.status.insert(status))
    }

    pub async fn kill(&mut self) {
        self.cut();
        let _ = self.process.wait().await;
    }

    /// Closing would not do: a fork on another thread may hold a copy for a moment.
    fn cut(&self) {
        let _ = self.lifeline.shutdown(Shutdown::Write);
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.cut();
    }
}

fn read_status(mut lifeline: &UnixStream) -> io::Result<ExitStatus> {
    let mut status = [0; 4];
    Ok(ExitStatus::from_raw(match lifeline.read(&mut status)? {
        4 => i32::from_ne_bytes(status),
        // The keeper was killed, which takes the program along.
        _ => libc::SIGKILL,
    }))
}
