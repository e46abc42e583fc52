//! The keeper on macOS, where orphans go to launchd: it notes descendants as they appear, and so
//! misses one that leaves both its parent and its group between two looks. Only system calls.

use std::{mem::zeroed, time::Duration};

use libc::{c_int, pid_t};

pub const WATCH_EVERY: Option<Duration> = Some(Duration::from_millis(100));

// The system offers none of these three.
pub fn adopt_orphans() {}
pub fn end_with_parent() {}
pub fn shed_parent() {}

/// An id with its start time, which tells a reused id apart.
type Member = (pid_t, (u64, u64));

pub struct Family {
    group: pid_t,
    members: [Option<Member>; 1024],
}

impl Family {
    pub fn new(program: pid_t) -> Self {
        let mut family = Self {
            group: program,
            members: [None; 1024],
        };
        family.note(program);
        family
    }

    pub fn has_strays(&mut self) -> bool {
        self.note_listed(libc::proc_listpgrppids, self.group);
        for index in 0..self.members.len() {
            match self.members[index] {
                Some(known) if member(known.0) == Some(known) => {
                    self.note_listed(libc::proc_listchildpids, known.0);
                }
                _ => self.members[index] = None,
            }
        }
        self.members.iter().any(Option::is_some)
    }

    pub fn signal(&mut self, signal: c_int) {
        self.has_strays();
        for (id, _) in self.members.iter().flatten() {
            // SAFETY: takes no pointer.
            unsafe { libc::kill(*id, signal) };
        }
    }

    fn note_listed(
        &mut self,
        list: unsafe extern "C" fn(pid_t, *mut libc::c_void, c_int) -> c_int,
        of: pid_t,
    ) {
        let mut ids: [pid_t; 512] = [0; 512];
        // SAFETY: the size is that of the buffer.
        unsafe { list(of, ids.as_mut_ptr().cast(), size_of_val(&ids) as c_int) };
        for id in ids.into_iter().take_while(|id| *id > 0) {
            self.note(id);
        }
    }

    fn note(&mut self, id: pid_t) {
        let new = member(id);
        if !self.members.contains(&new)
            && let Some(free) = self.members.iter_mut().find(|slot| slot.is_none())
        {
            *free = new;
        }
    }
}

fn member(id: pid_t) -> Option<Member> {
    // SAFETY: the size is that of the structure, for which zeroes are valid.
    unsafe {
        let mut info: libc::proc_bsdinfo = zeroed();
        let size = size_of_val(&info) as c_int;
        let read = libc::proc_pidinfo(id, libc::PROC_PIDTBSDINFO, 0, (&raw mut info).cast(), size);
        (read == size).then_some((id, (info.pbi_start_tvsec, info.pbi_start_tvusec)))
    }
}
