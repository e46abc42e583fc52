//! System calls that the filter holds until Deskhand has seen them: for a [`Watcher`], and for the
//! clerk who changes modes under Landlock.

// Notifications exist only as `ioctl`s.
#![allow(unsafe_code)]

mod caller;
pub(super) mod calls;
mod clerk;

use std::{
    collections::HashMap,
    fs,
    io::{self, IoSlice, IoSliceMut},
    mem::{MaybeUninit, zeroed},
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{fs::MetadataExt, net::UnixStream},
    },
    path::PathBuf,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use caller::{Caller, Place};
use calls::Call;
use libc::seccomp_notif;
use rustix::{
    event::{PollFd, PollFlags, poll},
    io::Errno,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags,
    },
};

use crate::Watcher;

const TICK: Duration = Duration::from_millis(50);
/// A thread that is running does not say in which call. No call computes for this long.
const LONGEST_CALL: Duration = Duration::from_secs(2);

pub(super) struct Supervisor {
    watcher: Option<Arc<dyn Watcher>>,
    writable: Vec<PathBuf>,
    has_clerk: bool,
    /// The sandbox's mounts, by their name and by the first process that was seen in them.
    mounts: Option<(PathBuf, Caller)>,
    /// Each thread's latest call, with when it was heard and answered, until it is known to have
    /// returned.
    under_way: HashMap<u32, (i32, Instant, Instant)>,
}

impl Supervisor {
    /// Returns the socket for [`hand_over`]. Its threads leave with the last confined process.
    pub fn start(
        watcher: Option<Arc<dyn Watcher>>,
        writable: Vec<PathBuf>,
        has_clerk: bool,
    ) -> io::Result<UnixStream> {
        let (ours, theirs) = UnixStream::pair()?;
        let supervisor = Self {
            watcher,
            writable,
            has_clerk,
            mounts: None,
            under_way: HashMap::new(),
        };
        thread::Builder::new().spawn(move || {
            let (listener, (queue, calls)) = (receive(&ours)?, mpsc::channel());
            // A signal fails a call that is not yet taken, so taking must not wait for a long copy.
            thread::scope(|scope| {
                let taking = thread::Builder::new().spawn_scoped(scope, || take(&listener, queue));
                taking.ok().map(|_| supervisor.serve(&listener, &calls))
            })
        })?;
        Ok(theirs)
    }

    fn serve(mut self, listener: &OwnedFd, calls: &mpsc::Receiver<seccomp_notif>) {
        let mut next_tick: Option<Instant> = None;
        loop {
            let left = next_tick.map(|tick| tick.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                next_tick = self.tick().then(|| Instant::now() + TICK);
                continue;
            }
            match calls.recv_timeout(left.unwrap_or(Duration::MAX)) {
                Ok(call) => {
                    let heard = Instant::now();
                    answer(listener, &call, self.judge(&call));
                    self.under_way
                        .insert(call.pid, (call.data.nr, heard, Instant::now()));
                    next_tick.get_or_insert(heard + TICK);
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    /// Says whether another is needed.
    fn tick(&mut self) -> bool {
        let now = Instant::now();
        self.under_way.retain(|thread, (call, _, answered)| {
            let doing = fs::read_to_string(format!("/proc/{thread}/syscall")).unwrap_or_default();
            match doing.split_whitespace().next() {
                Some("running") => answered.elapsed() < LONGEST_CALL,
                number => number.and_then(|number| number.parse().ok()) == Some(*call),
            }
        });
        let earliest = self.under_way.values().map(|(_, heard, _)| *heard).min();
        let watcher = self.watcher.as_ref();
        watcher.is_some_and(|it| it.returned(earliest.unwrap_or(now)) || earliest.is_some())
    }

    /// Says whether the kernel is to go on with the call, which the clerk has otherwise made.
    fn judge(&mut self, call: &seccomp_notif) -> io::Result<bool> {
        let caller = Caller(call.pid);
        let call = calls::decode(call.data.nr.into(), call.data.args).ok_or(Errno::NOSYS)?;
        if let Some(watcher) = self.watcher.clone() {
            let write = calls::write_of(call, caller, &mut |place| self.path_of(place, caller))?;
            watcher.before(write.as_ref())?;
        }
        match call {
            Call::Metadata(name, change) if self.has_clerk => {
                clerk::carry_out(caller, name, change, &self.writable).map(|()| false)
            }
            _ => Ok(true),
        }
    }

    /// As Deskhand knows the place. `None` if it is of no concern.
    fn path_of(&mut self, place: &Place, caller: Caller) -> io::Result<Option<PathBuf>> {
        let path = place.path()?;
        // Landlock forbids mounts.
        if self.has_clerk {
            return Ok(Some(path));
        }
        let mounts = caller.mounts()?;
        if self.mounts.is_none() && mounts != Caller(std::process::id()).mounts()? {
            self.mounts = Some((mounts.clone(), caller));
        }
        let Some((_, first)) = self.mounts.as_ref().filter(|(own, _)| *own != mounts) else {
            return Ok(Some(path));
        };
        // In a sandbox of the program's own making, a writable folder can go by another name.
        if place.is_the_same_for(*first) {
            return Ok(Some(path));
        }
        let on_its_disk =
            |folder: &PathBuf| folder.metadata().is_ok_and(|it| it.dev() == place.disk());
        match self.writable.iter().any(on_its_disk) {
            true => Err(Errno::ROFS.into()),
            false => Ok(None),
        }
    }
}

fn take(listener: &OwnedFd, queue: mpsc::Sender<seccomp_notif>) {
    // Since Linux 6.6 this thread can run at once, on the processor that the caller gives up.
    const WAKE_IN_TURN: libc::c_ulong = 1;
    // SAFETY: takes no pointer.
    unsafe {
        libc::ioctl(
            listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS,
            WAKE_IN_TURN,
        )
    };
    loop {
        let mut waiting = [PollFd::new(listener, PollFlags::IN)];
        let polled = rustix::io::retry_on_intr(|| poll(&mut waiting, None));
        if polled.is_err() || !waiting[0].revents().contains(PollFlags::IN) {
            return;
        }
        // SAFETY: the request has this structure, for which zeroes are valid.
        unsafe {
            let mut call: seccomp_notif = zeroed();
            if libc::ioctl(
                listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_RECV,
                &mut call,
            ) == 0
            {
                let _ = queue.send(call);
            }
        }
    }
}

fn answer(listener: &OwnedFd, call: &seccomp_notif, goes_on: io::Result<bool>) {
    let mut answer = libc::seccomp_notif_resp {
        id: call.id,
        val: 0,
        error: 0,
        flags: 0,
    };
    match goes_on {
        Ok(true) => answer.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        Ok(false) => {}
        Err(error) if error.kind() == io::ErrorKind::NotFound => answer.error = -libc::ENOENT,
        Err(error) => answer.error = -error.raw_os_error().unwrap_or(libc::EPERM),
    }
    // SAFETY: the request has this structure.
    unsafe {
        libc::ioctl(
            listener.as_raw_fd(),
            libc::SECCOMP_IOCTL_NOTIF_SEND,
            &answer,
        )
    };
}

pub(super) fn hand_over(supervisor: &UnixStream, listener: &OwnedFd) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let descriptors = [listener.as_fd()];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&descriptors));
    let byte = [IoSlice::new(&[0])];
    rustix::net::sendmsg(supervisor, &byte, &mut control, SendFlags::empty())?;
    Ok(())
}

fn receive(socket: &UnixStream) -> Option<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let (mut control, mut byte) = (RecvAncillaryBuffer::new(&mut space), [0]);
    let mut data = [IoSliceMut::new(&mut byte)];
    let flags = RecvFlags::CMSG_CLOEXEC;
    rustix::io::retry_on_intr(|| rustix::net::recvmsg(socket, &mut data, &mut control, flags))
        .ok()?;
    control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    })
}
