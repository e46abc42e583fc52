//! Which program a process runs.

#![allow(unsafe_code)] // Only Linux keeps it in a file.

use std::path::PathBuf;

/// With links resolved.
#[cfg(target_os = "linux")]
pub fn program_of(process: u32) -> Option<PathBuf> {
    // A `/proc` of another namespace knows this process by another number.
    let process = match process == std::process::id() {
        true => "self".into(),
        false => process.to_string(),
    };
    let path = std::fs::read_link(format!("/proc/{process}/exe")).ok()?;
    // After an update, a running program's file is gone.
    Some(path.to_string_lossy().trim_end_matches(" (deleted)").into())
}

/// With links resolved.
#[cfg(target_os = "macos")]
pub fn program_of(process: u32) -> Option<PathBuf> {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let mut path = [0; libc::PROC_PIDPATHINFO_MAXSIZE as usize];
    let (process, size) = (process.try_into().ok()?, path.len() as u32);
    // SAFETY: the size is that of the buffer.
    let length = unsafe { libc::proc_pidpath(process, path.as_mut_ptr().cast(), size) };
    (length > 0).then(|| OsStr::from_bytes(&path[..length as usize]).into())
}

/// With links resolved.
#[cfg(windows)]
pub fn program_of(process: u32) -> Option<PathBuf> {
    use std::{ffi::OsString, os::windows::ffi::OsStringExt};
    use windows_sys::Win32::{
        Foundation::CloseHandle,
        System::Threading::{
            OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, QueryFullProcessImageNameW,
        },
    };
    let mut path = vec![0; 1 << 15];
    let mut length = path.len() as u32;
    // SAFETY: the length is that of the buffer, and the handle is closed once.
    let found = unsafe {
        let handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process);
        if handle.is_null() {
            return None;
        }
        let found = QueryFullProcessImageNameW(handle, 0, path.as_mut_ptr(), &mut length);
        CloseHandle(handle);
        found != 0
    };
    found.then(|| OsString::from_wide(&path[..length as usize]).into())
}

/// The process at the other end.
#[cfg(windows)]
pub fn pipe_server(pipe: &tokio::net::windows::named_pipe::NamedPipeClient) -> Option<u32> {
    use std::os::windows::io::AsRawHandle;
    use windows_sys::Win32::System::Pipes::GetNamedPipeServerProcessId;
    let mut process = 0;
    // SAFETY: the handle is open, and the number is written to a local.
    let found = unsafe { GetNamedPipeServerProcessId(pipe.as_raw_handle(), &mut process) };
    (found != 0).then_some(process)
}

#[cfg(test)]
mod tests {
    #[test]
    fn this_process_runs_this_program() {
        let found = super::program_of(std::process::id()).unwrap();
        let own = std::env::current_exe().unwrap();
        assert_eq!(found.canonicalize().unwrap(), own.canonicalize().unwrap());
        assert_eq!(super::program_of(u32::MAX - 4), None);
    }
}
