//! Starting a private display, with a bus and a window manager of its own.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use deskhand_process::{Child, Command, Stdio};
use deskhand_tool::{ToolError, shortened};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    Address, Result,
    address::{COOKIE_KIND, Cookie},
    backend::Doing,
    limits,
};

/// No provider shrinks a screenshot of this size.
const SCREEN: &str = "1280x800x24";
const PROGRAMS: [&str; 3] = ["Xvfb", "dbus-daemon", "openbox"];
const WINDOW_MANAGER: &str = include_str!("../../assets/openbox.xml");

/// It starts no service but accessibility. A second keychain, settings daemon or portal would
/// work on the same files as the user's own.
const BUS: &str = r#"<busconfig><type>session</type><listen>unix:runtime=yes</listen><auth>EXTERNAL</auth>
<servicedir>services</servicedir>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"#;
const ACCESSIBILITY: &str = "org.a11y.Bus.service";

pub struct Display {
    pub address: Address,
    /// The display, its bus and its window manager.
    pub services: Vec<Child>,
    pub folder: Folder,
}

/// Locked for as long as it is in use, so that one that a crash left can be told apart.
pub struct Folder {
    folder: TempDir,
    _lock: File,
}

pub fn missing() -> Option<String> {
    if !cfg!(target_os = "linux") {
        return Some("The assistant can have a desk of its own only on Linux.".into());
    }
    let absent = |name: &&str| deskhand_process::find_program(name).is_err();
    let absent: Vec<&str> = PROGRAMS.into_iter().filter(absent).collect();
    (!absent.is_empty()).then(|| {
        format!(
            "The assistant's own desk needs {}. Install the packages xvfb, openbox and dbus.",
            absent.join(" and ")
        )
    })
}

impl Display {
    /// Its files go under `parent`, which must be private. `user` says where the apps are listed.
    pub async fn start(parent: &Path, user: &Address) -> Result<Self> {
        if let Some(why) = missing() {
            return Err(ToolError::unavailable(why));
        }
        let folder = Folder::create(parent).doing("make the desk's folder")?;
        let cookie = folder.furnish(user).doing("write the desk's settings")?;
        let file = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
        // With the user's runtime folder, an app would find their compositor and bus by default.
        let own = [
            ("XDG_RUNTIME_DIR", file("")),
            ("XAUTHORITY", file("cookie")),
            ("XDG_SESSION_TYPE", "x11".into()),
            // Without a settings daemon, a check box that is tied to a setting would spring back.
            ("GSETTINGS_BACKEND", "memory".into()),
            ("GDK_BACKEND", "x11".into()),
            ("QT_QPA_PLATFORM", "xcb".into()),
        ];
        let files = user.variables.clone().into_iter().filter(|(name, _)| {
            name == "HOME" || name.starts_with("XDG_DATA_") || name.starts_with("XDG_CONFIG_")
        });
        let mut address = Address::new(files.chain(own.map(|(name, value)| (name.into(), value))));
        address.cookie = Some(cookie);
        let (cookie, bus, manager) = (file("cookie"), file("bus.conf"), file("openbox.xml"));
        let mut display = Self {
            address,
            services: Vec::new(),
            folder,
        };

        let args = ["-displayfd", "1", "-auth", &cookie, "-nolisten", "tcp"];
        let look = ["-noreset", "-dpi", "96", "-screen", "0", SCREEN];
        let number = display.serve("Xvfb", &[&args[..], &look].concat()).await?;
        display.set("DISPLAY", format!(":{number}"));
        let args = ["--nofork", "--print-address", "--config-file", &bus];
        let bus = display.serve("dbus-daemon", &args).await?;
        display.set("DBUS_SESSION_BUS_ADDRESS", bus);
        let args = [
            "--sm-disable",
            "--config-file",
            &manager,
            "--startup",
            "echo ready",
        ];
        display.serve("openbox", &args).await?;
        Ok(display)
    }

    fn set(&mut self, name: &str, value: String) {
        self.address.variables.insert(name.into(), value);
    }

    /// Starts a server, and gives the line that it prints once it serves.
    async fn serve(&mut self, program: &str, args: &[&str]) -> Result<String> {
        let (starting, log) = (format!("start {program}"), self.folder.path().join(program));
        let command = Command::new(program).args(args).current_dir("/");
        let command = command
            .envs(&self.address.variables)
            .stdout(Stdio::piped())
            .stderr(File::create(&log).doing(&starting)?);
        let mut child = command.spawn().await.doing(&starting)?;
        let output = child.stdout.take().ok_or("no output").doing(&starting)?;
        let (mut output, mut line) = (BufReader::new(output), String::new());
        let _ = tokio::time::timeout(limits::APP_START, output.read_line(&mut line)).await;
        if !line.ends_with('\n') {
            let said = fs::read_to_string(log).unwrap_or_default();
            return Err(ToolError::unavailable(format!(
                "The assistant's own desk did not start, as {program} failed: {}",
                shortened(said.trim(), 400)
            )));
        }
        // What it starts writes there too, and would stall on a full pipe.
        tokio::spawn(async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await });
        self.services.push(child);
        Ok(line.trim().into())
    }
}

impl Folder {
    fn create(parent: &Path) -> io::Result<Self> {
        // Or another process could take this one for a leftover before it is locked.
        let alone = File::open(parent)?;
        alone.lock()?;
        for entry in fs::read_dir(parent)?.flatten() {
            let is_desk = entry.file_name().to_string_lossy().starts_with("desk-");
            if is_desk && File::open(entry.path()).is_ok_and(|old| old.try_lock().is_ok()) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("desk-").tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        lock.lock()?;
        alone.unlock()?;
        Ok(Self {
            folder,
            _lock: lock,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn furnish(&self, user: &Address) -> io::Result<Cookie> {
        let mut cookie = Cookie::default();
        File::open("/dev/urandom")?.read_exact(&mut cookie)?;
        // For any host and any display number, as the server has yet to choose one.
        let mut authority = vec![0xff, 0xff];
        for field in [b"".as_slice(), b"", COOKIE_KIND, &cookie] {
            authority.extend((field.len() as u16).to_be_bytes());
            authority.extend(field);
        }
        fs::write(self.path().join("cookie"), authority)?;
        fs::write(self.path().join("bus.conf"), BUS)?;
        fs::write(self.path().join("openbox.xml"), WINDOW_MANAGER)?;
        let services = self.path().join("services");
        fs::create_dir(&services)?;
        let shared = user.get("XDG_DATA_DIRS").unwrap_or_default().split(':');
        let mut candidates = shared
            .chain(["/usr/local/share", "/usr/share"])
            .map(|folder| PathBuf::from(format!("{folder}/dbus-1/services/{ACCESSIBILITY}")));
        // Without it there are still the pixels.
        if let Some(service) = candidates.find(|file| file.is_file()) {
            fs::copy(service, services.join(ACCESSIBILITY))?;
        }
        Ok(cookie)
    }
}
