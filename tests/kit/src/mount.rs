//! A file system of the test's own.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

/// Unmounted when it is dropped.
pub struct Mount(pub PathBuf);

impl Mount {
    /// `script` mounts something at `$1`, which is `folder`, and may use the file `$2`.
    pub fn by(script: &str, folder: &Path) -> Option<Self> {
        let image = tempfile::NamedTempFile::new().unwrap();
        fs::create_dir_all(folder).unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-ec", script, "sh"])
            .args([folder, image.path()]);
        if command.output().unwrap().status.success() {
            return Some(Self(folder.into()));
        }
        // Past the test harness, which shows nothing of a test that passes.
        let _ = writeln!(io::stderr(), "NOT RUN: this test needs root, for: {script}");
        None
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("-l").arg(&self.0).status();
    }
}
