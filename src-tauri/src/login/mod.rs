//! Starting at login.
//!
//! Not by tauri-plugin-autostart (2.7): on Linux and Windows it writes the program's path unquoted,
//! so one with a space does not start. It cannot pass `DESKHAND_HOME`, ignores `XDG_CONFIG_HOME`,
//! and for an administrator on Windows makes the entry for every user.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", test))]
mod macos;
#[cfg(any(windows, test))]
mod windows;

use std::{env, path::PathBuf, process};

use deskhand_assistant::Folders;
use deskhand_process::program_of;
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(windows)]
use windows as system;

/// What is started, with `--hidden`.
struct Start {
    program: String,
    /// Its `DESKHAND_HOME`.
    home: Option<String>,
}

impl Start {
    /// Each home has its own entry.
    fn name(&self) -> String {
        let home = self.home.as_deref().unwrap_or_default();
        format!(
            "deskhand{}",
            home.replace(|it: char| !it.is_alphanumeric(), "-")
        )
    }
}

/// Makes the system's entry match the setting.
pub fn follow(folders: &Folders, wanted: bool) -> Result<(), String> {
    let own_home = env::var_os("DESKHAND_HOME").is_some_and(|path| !path.is_empty());
    let follow = || {
        let program = program_of(process::id()).ok_or("this program was not found")?;
        let program = lasting(program, |name| env::var_os(name).map(PathBuf::from));
        let program = program.to_string_lossy().into();
        let home = own_home.then(|| folders.data.display().to_string());
        system::follow(&Start { program, home }, wanted)
    };
    follow().map_err(|why| format!("Starting at login was not changed, because {why}."))
}

/// An AppImage's programs are in a folder that is there only while it runs. Its variables may also
/// be those of another AppImage, which started this program.
fn lasting(program: PathBuf, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
    let is_inside = variable("APPDIR").is_some_and(|folder| program.starts_with(folder));
    variable("APPIMAGE")
        .filter(|_| is_inside)
        .unwrap_or(program)
}

#[cfg(unix)]
fn follow_file(
    place: impl FnOnce(directories::BaseDirs) -> PathBuf,
    wanted: bool,
    write: impl FnOnce(&std::path::Path) -> std::io::Result<()>,
) -> Result<(), String> {
    let Some(file) = directories::BaseDirs::new().map(place) else {
        return Ok(());
    };
    let outcome = match wanted {
        true => write(&file),
        false if file.exists() => std::fs::remove_file(&file),
        false => Ok(()),
    };
    outcome.map_err(|error| format!("{} cannot be written: {error}", file.display()))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::lasting;

    #[test]
    fn an_appimage_is_started_by_its_own_file() {
        let variable = |name: &str| match name {
            "APPDIR" => Some("/tmp/.mount_a".into()),
            _ => Some("/opt/a.AppImage".into()),
        };
        let inside = lasting("/tmp/.mount_a/usr/bin/deskhand-app".into(), variable);
        assert_eq!(inside, Path::new("/opt/a.AppImage"));
        let outside = lasting("/usr/bin/deskhand-app".into(), variable);
        assert_eq!(outside, Path::new("/usr/bin/deskhand-app"));
    }
}
