//! A file system of the test's own.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Unmounted when it is dropped.
pub struct Mount(pub PathBuf);

impl Mount {
    /// `script` mounts something at `$1`, which is `folder`, and may use the file `$2`.
    pub fn by(script: &str, folder: &Path) -> Self {
        let image = tempfile::NamedTempFile::new().unwrap();
        fs::create_dir_all(folder).unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-ec", script, "sh"])
            .args([folder, image.path()]);
        assert!(command.status().unwrap().success(), "needs root: {script}");
        Self(folder.into())
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("-l").arg(&self.0).status();
    }
}
