//! The sandbox: one [`Confinement`], enforced by whatever this machine has.

#[cfg(target_os = "linux")]
mod bubblewrap;
#[cfg(unix)]
mod caches;
mod confinement;
#[cfg(target_os = "linux")]
mod held;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(any(target_os = "macos", all(test, unix)))]
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;
mod toolchains;
#[cfg(any(target_os = "macos", all(test, unix)))]
mod trial;

use std::{
    io,
    path::{Path, PathBuf},
    process,
};

pub use confinement::{Confinement, Reach};

/// A sandbox that was seen to work on this machine.
#[derive(Debug, Clone)]
pub struct Sandbox {
    kind: Kind,
    sees_writes: bool,
}

#[derive(Debug, Clone)]
enum Kind {
    #[cfg(target_os = "linux")]
    Bubblewrap(bubblewrap::Bubblewrap),
    #[cfg(target_os = "linux")]
    Landlock,
    #[cfg(target_os = "macos")]
    Seatbelt,
}

impl Sandbox {
    /// The best there is, or why there is none and what to install. `layers` is a folder on the
    /// disk that will hold the private layers of package caches.
    #[cfg(target_os = "linux")]
    pub async fn detect(layers: &Path) -> Result<Self, String> {
        match Self::bubblewrap(layers).await {
            Err(why) => Self::landlock()
                .await
                .map_err(|neither| format!("{why} {neither}")),
            found => found,
        }
    }

    #[cfg(target_os = "macos")]
    pub async fn detect(_layers: &Path) -> Result<Self, String> {
        let sandbox = Self::tried(Kind::Seatbelt).await?;
        // Apple documents none of the profile's language, and may change it with any update.
        match trial::breaches(&sandbox).await {
            Ok(breaches) if breaches.is_empty() => Ok(sandbox),
            Ok(breaches) => Err(format!(
                "Seatbelt let a test command {}.",
                breaches.join(" and ")
            )),
            Err(error) => Err(format!("Seatbelt could not be tested: {error}.")),
        }
    }

    #[cfg(windows)]
    pub async fn detect(_layers: &Path) -> Result<Self, String> {
        Err("Deskhand has no sandbox for Windows.".into())
    }

    #[cfg(target_os = "linux")]
    pub async fn bubblewrap(layers: &Path) -> Result<Self, String> {
        let found = bubblewrap::Bubblewrap::find(layers).await?;
        Self::tried(Kind::Bubblewrap(found)).await
    }

    #[cfg(target_os = "linux")]
    pub async fn landlock() -> Result<Self, String> {
        Self::tried(Kind::Landlock).await
    }

    #[cfg(unix)]
    async fn tried(kind: Kind) -> Result<Self, String> {
        let sees_writes = cfg!(target_os = "linux");
        let sandbox = Self { kind, sees_writes };
        match sandbox.trial().await {
            // The system may forbid looking into a child, or be holding its calls already.
            Err(_) if sees_writes => {
                let blind = sandbox.blind();
                blind.trial().await.map(|()| blind)
            }
            tried => tried.map(|()| sandbox),
        }
    }

    #[cfg(unix)]
    async fn trial(&self) -> Result<(), String> {
        struct Heedless;
        impl crate::Watcher for Heedless {
            fn before(&self, _: Option<&crate::Write>) -> io::Result<()> {
                Ok(())
            }

            fn returned(&self, _: std::time::Instant) -> bool {
                false
            }
        }
        let failed = |why: &dyn std::fmt::Display| {
            let why = why.to_string();
            let why = why.trim().trim_end_matches('.');
            format!("{} cannot start here: {why}.", self.name())
        };
        let scratch = tempfile::tempdir().map_err(|error| failed(&error))?;
        let mut confinement = Confinement::new(scratch.path());
        if self.sees_writes {
            // A call that cannot be looked into fails, and the trial with it.
            confinement.watcher = Some(std::sync::Arc::new(Heedless));
        }
        let trial = crate::Command::new("/bin/sh").args(["-c", r#": > "$TMPDIR/trial""#]);
        let trial = trial.current_dir("/").confined(self, confinement);
        match trial.output().await {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(failed(&String::from_utf8_lossy(&output.stderr))),
            Err(error) => Err(failed(&error)),
        }
    }

    pub fn name(&self) -> &'static str {
        match self.kind {
            #[cfg(target_os = "linux")]
            Kind::Bubblewrap(_) => "bubblewrap",
            #[cfg(target_os = "linux")]
            Kind::Landlock => "Landlock",
            #[cfg(target_os = "macos")]
            Kind::Seatbelt => "Seatbelt",
        }
    }

    /// It can tell a confinement's watcher of each write.
    pub fn sees_writes(&self) -> bool {
        self.sees_writes
    }

    /// The same sandbox, as it is on a system where writes cannot be seen.
    pub fn blind(self) -> Self {
        Self {
            sees_writes: false,
            ..self
        }
    }

    /// It has a `/tmp`, which is the scratch folder, and a loopback of its own.
    pub fn has_namespaces(&self) -> bool {
        self.name() == "bubblewrap"
    }

    /// It can keep a path out of reach although the folder around it is writable.
    pub fn makes_exceptions(&self) -> bool {
        self.name() != "Landlock"
    }

    /// The command that starts `launch` inside.
    #[cfg_attr(windows, allow(unused_variables))]
    pub(crate) fn enclose(
        &self,
        confinement: &Confinement,
        launch: Launch,
    ) -> io::Result<Enclosed> {
        match self.kind {
            #[cfg(target_os = "linux")]
            Kind::Bubblewrap(ref bubblewrap) => bubblewrap.enclose(confinement, launch),
            #[cfg(target_os = "linux")]
            Kind::Landlock => landlock::enclose(confinement, launch),
            #[cfg(target_os = "macos")]
            Kind::Seatbelt => Ok(seatbelt::enclose(confinement, launch)),
        }
    }
}

/// What to start, with its program found.
pub(crate) struct Launch {
    pub program: PathBuf,
    pub args: Vec<std::ffi::OsString>,
    pub env: std::collections::BTreeMap<std::ffi::OsString, std::ffi::OsString>,
    pub folder: Option<PathBuf>,
}

impl Launch {
    pub fn command(self) -> process::Command {
        let mut command = process::Command::new(self.program);
        command.args(self.args).env_clear().envs(self.env);
        if let Some(folder) = self.folder {
            command.current_dir(folder);
        }
        command
    }
}

pub(crate) struct Enclosed {
    pub command: process::Command,
    /// Runs in the program's process just before `exec`, so it makes only system calls.
    pub restrict: Option<Restrict>,
    /// Needed for as long as the program runs.
    pub work_folder: Option<WorkFolder>,
}

pub(crate) type Restrict = Box<dyn FnMut() -> io::Result<()> + Send + Sync>;

impl From<process::Command> for Enclosed {
    fn from(command: process::Command) -> Self {
        Self {
            command,
            restrict: None,
            work_folder: None,
        }
    }
}

/// Holds a numbered folder for each lasting layer.
#[derive(Debug)]
pub(crate) struct WorkFolder(tempfile::TempDir);

impl Drop for WorkFolder {
    fn drop(&mut self) {
        // The kernel leaves an empty folder in each that nobody may list, which stops `TempDir`.
        for layer in std::fs::read_dir(self.0.path())
            .into_iter()
            .flatten()
            .flatten()
        {
            let _ = std::fs::remove_dir(layer.path().join("work"));
        }
    }
}
