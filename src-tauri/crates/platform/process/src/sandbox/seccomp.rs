//! The system calls that neither mounts nor Landlock can judge. Written as BPF, because the
//! libraries for it either link C or know neither x32 nor notifications.

use std::{
    io,
    os::{
        fd::{FromRawFd, OwnedFd},
        unix::net::UnixStream,
    },
};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W,
    SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO, SECCOMP_RET_USER_NOTIF, c_int, c_long, sock_filter,
};

use super::held::{self, calls};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;
#[cfg(target_arch = "riscv64")]
const ARCHITECTURE: u32 = 0xC000_00F3;

/// Where `seccomp_data` keeps these.
const CALL: u32 = 0;
const CALLER_ARCHITECTURE: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const SECOND_ARGUMENT: u32 = 24;
/// x32 has the same calls again from here.
const X32: u32 = 0x4000_0000;

pub(super) struct Allowed {
    pub internet: bool,
    pub unix_sockets: bool,
    /// Changing modes, owners and times. If not, such calls are held for the clerk.
    pub metadata: bool,
    /// If not, every call that can change a file is held for a watcher.
    pub unseen_writes: bool,
}

pub(super) struct Filter {
    program: Vec<sock_filter>,
    /// Who hears of the calls that are held.
    supervisor: Option<UnixStream>,
}

impl Filter {
    pub fn new(allowed: Allowed, supervisor: Option<UnixStream>) -> Self {
        let unknown = refuse(libc::ENOSYS);
        let mut program = vec![
            load(CALLER_ARCHITECTURE),
            jump(BPF_JEQ, ARCHITECTURE, 1, 0),
            unknown,
            load(CALL),
            jump(BPF_JGE, X32, 0, 1),
            unknown,
        ];
        let mut on = |call: c_long, then: &[sock_filter]| {
            program.push(jump(BPF_JEQ, call as u32, 0, then.len() as u8));
            program.extend(then);
        };
        // The kernel's key rings hold secrets, and io_uring opens sockets behind this filter.
        let keys = [libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
        for call in keys.into_iter().chain([libc::SYS_io_uring_setup]) {
            on(call, &[unknown]);
        }
        let internet = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
        let families = (internet.into_iter().filter(|_| allowed.internet))
            .chain(allowed.unix_sockets.then_some(libc::AF_UNIX));
        on(libc::SYS_socket, &only([load(FIRST_ARGUMENT)], families));
        if !allowed.unix_sockets {
            // A pair of datagram sockets can still send to any path.
            let kind = [load(SECOND_ARGUMENT), statement(BPF_ALU | BPF_AND, 0xF)];
            let connected = [libc::SOCK_STREAM, libc::SOCK_SEQPACKET];
            on(libc::SYS_socketpair, &only(kind, connected));
        }
        let allow = statement(BPF_RET, SECCOMP_RET_ALLOW);
        let hold = statement(BPF_RET, SECCOMP_RET_USER_NOTIF);
        for (call, is_metadata) in calls::all() {
            let flags = calls::OPENING.iter().find(|(opening, _)| *opening == call);
            match flags.map(|(_, argument)| load(FIRST_ARGUMENT + 8 * argument)) {
                _ if allowed.unseen_writes && (allowed.metadata || !is_metadata) => {}
                Some(flags) => {
                    let writes = jump(BPF_JSET, calls::WRITING as u32, 0, 1);
                    on(call, &[flags, writes, hold, allow]);
                }
                None => on(call, &[hold]),
            }
        }
        program.push(allow);
        Self {
            program,
            supervisor,
        }
    }

    #[allow(unsafe_code)] // It exists only as a system call.
    pub fn apply(&self) -> io::Result<()> {
        let program = libc::sock_fprog {
            len: self.program.len() as u16,
            filter: self.program.as_ptr().cast_mut(),
        };
        // SAFETY: the program outlives the call.
        let install = |flags: libc::c_ulong| unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64);
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            match libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) {
                -1 => Err(io::Error::last_os_error()),
                new => Ok(new as c_int),
            }
        };
        let Some(supervisor) = &self.supervisor else {
            return install(0).map(drop);
        };
        // Since Linux 5.19 a signal need not interrupt a call that Deskhand is looking at.
        let listening = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = install(listening | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
            .or_else(|_| install(listening))?;
        // SAFETY: the descriptor is new.
        held::hand_over(supervisor, &unsafe { OwnedFd::from_raw_fd(listener) })
    }
}

/// Allows the call if what `loading` loads is one of `values`.
fn only(
    loading: impl IntoIterator<Item = sock_filter>,
    values: impl IntoIterator<Item = c_int>,
) -> Vec<sock_filter> {
    let allow = statement(BPF_RET, SECCOMP_RET_ALLOW);
    let checks = (values.into_iter()).flat_map(|value| [jump(BPF_JEQ, value as u32, 0, 1), allow]);
    let otherwise = [refuse(libc::ENETUNREACH)];
    loading.into_iter().chain(checks).chain(otherwise).collect()
}

fn load(offset: u32) -> sock_filter {
    statement(BPF_LD | BPF_W | BPF_ABS, offset)
}

fn refuse(error: c_int) -> sock_filter {
    statement(BPF_RET, SECCOMP_RET_ERRNO | error as u32)
}

fn jump(test: u32, value: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter {
        jt,
        jf,
        ..statement(BPF_JMP | test, value)
    }
}

fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter {
        code: code as u16,
        jt: 0,
        jf: 0,
        k,
    }
}
