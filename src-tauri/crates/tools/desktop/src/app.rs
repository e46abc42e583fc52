//! Which app a window belongs to, and whether input to it amounts to running a command.

/// Terminals, launchers, desktop shells, and editors with a terminal built in.
const RUN_COMMANDS: &str = "alacritty cool-retro-term contour eterm foot footclient ghostty guake hyper \
    iterm2 kgx kitty konsole ptyxis rio rxvt sakura st tabby terminator terminology termite tilda tilix \
    urxvt urxvtd uxterm warp wezterm wezterm-gui xterm yakuake \
    albert alfred bemenu dmenu fuzzel gmrun krunner kupfer lxqt-runner raycast rofi spotlight synapse \
    tofi ulauncher walker wmenu wofi xfce4-appfinder xfrun4 \
    desktop budgie-panel cinnamon dock gnome-shell lxpanel lxqt-panel mate-panel openbox plasmashell \
    tint2 waybar xfce4-panel \
    cmd conhost explorer mintty openconsole powershell powershell_ise pwsh searchapp searchhost \
    startmenuexperiencehost taskmgr \
    code codium cursor emacs gvim";

/// Programs that show the windows of many apps, which are then known by their window class.
const LANGUAGES: &str =
    "python pythonw java javaw node electron gjs gjs-console perl ruby wish mono dotnet";
/// The same, but one process of these may show several apps.
const HOSTS: &str =
    "wine wine-preloader wine64-preloader ssh bwrap apprun ld-linux xwayland xdg-dbus-proxy";

const OWN: &str = "deskhand deskhand-app";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct App {
    /// What `app(NAME)` rules call it: its program, which is the same for all of its dialogs.
    pub name: String,
    pub class: String,
    /// 0 where it is unknown.
    pub pid: u32,
    /// The one that shows the window: the app's own, or a helper's.
    pub process: u32,
    /// Its program is a language's, so that only its windows say what it is.
    pub is_scripted: bool,
    pub own: bool,
}

impl App {
    pub fn new(pid: u32, program: &str, class: &str) -> Self {
        let (program, class) = (plain_name(program), plain_name(class));
        let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_scripted = among(LANGUAGES, unversioned);
        let hosted = program.is_empty() || is_scripted || among(HOSTS, unversioned);
        let own = pid == std::process::id() || among(OWN, &program) || among(OWN, &class);
        let name = if hosted && !class.is_empty() {
            class.clone()
        } else {
            program
        };
        Self {
            name: if name.is_empty() {
                "unknown".into()
            } else {
                name
            },
            class,
            pid,
            process: pid,
            is_scripted,
            own,
        }
    }

    /// A helper's window counts as the app's that started it.
    #[cfg(target_os = "linux")]
    pub fn of_process(pid: u32, class: &str) -> Self {
        use crate::process::{parent, program};
        let path = program(pid);
        let app = Self::new(pid, &path, class);
        let owner = parent(pid).map(|parent| Self::new(parent, &program(parent), ""));
        match owner
            .filter(|owner| owner.keeps(&path) && !app.own && !app.is_known_to_run_commands())
        {
            Some(owner) => Self {
                class: app.class,
                process: pid,
                ..owner
            },
            None => app,
        }
    }

    /// Whether the program is one of its plug-ins or private parts, and so no app of its own.
    #[cfg(target_os = "linux")]
    fn keeps(&self, program: &str) -> bool {
        let family = self
            .name
            .trim_end_matches(|c: char| c.is_ascii_digit() || ".-".contains(c));
        let program = program.to_lowercase();
        let folders: Vec<&str> = program.split('/').rev().skip(1).collect();
        let is_private = folders.iter().any(|it| among("plug-ins plugins", it))
            || ["/usr/lib", "/app/lib", "/opt/"]
                .iter()
                .any(|it| program.starts_with(it));
        let is_an_app = !self.own && !self.is_scripted && !self.is_known_to_run_commands();
        is_an_app
            && is_private
            && !family.is_empty()
            && family != "systemd"
            && folders.contains(&family)
    }

    /// What is behind all windows. Its menus and keys start programs.
    pub fn desktop() -> Self {
        Self::new(0, "desktop", "")
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.pid == other.pid && self.name == other.name
    }

    pub fn is_known_to_run_commands(&self) -> bool {
        [&self.name, &self.class].into_iter().any(|name| {
            let last = name.rsplit('.').next().unwrap_or(name);
            among(RUN_COMMANDS, last) || name.contains("terminal")
        })
    }

    pub fn runs_commands(&self) -> bool {
        #[cfg(target_os = "linux")]
        if holds_a_terminal(self.pid)
            || (self.process != self.pid && holds_a_terminal(self.process))
        {
            return true;
        }
        self.is_known_to_run_commands()
    }
}

/// `/usr/lib/firefox/Firefox-bin` is `firefox`.
pub fn plain_name(program: &str) -> String {
    let name = program.trim().trim_end_matches(" (deleted)");
    let name = name
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(name)
        .to_lowercase();
    let endings = [".bin", "-bin", ".exe", ".app", "-wrapped"];
    match endings
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name)
    {
        "soffice" | "oosplash" => "libreoffice".into(),
        // Rules end at a bracket.
        name => name.replace(['(', ')'], ""),
    }
}

fn among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}

/// Finds the terminals that no list names, and those inside other apps: each holds the far end of
/// a pseudo-terminal, itself or in a helper that runs the same program.
#[cfg(target_os = "linux")]
fn holds_a_terminal(pid: u32) -> bool {
    use std::fs;
    let entries = |what: &str| {
        fs::read_dir(format!("/proc/{pid}/{what}"))
            .into_iter()
            .flatten()
            .flatten()
    };
    let program = |pid: u32| fs::read_link(format!("/proc/{pid}/exe")).ok();
    let mut open = entries("fd").filter_map(|file| fs::read_link(file.path()).ok());
    open.any(|path| path.starts_with("/dev") && path.ends_with("ptmx"))
        || entries("task").any(|thread| {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            let mut children = children
                .split_whitespace()
                .filter_map(|child| child.parse().ok());
            children.any(|child| program(child) == program(pid) && holds_a_terminal(child))
        })
}

#[cfg(test)]
mod tests {
    use super::App;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_plug_in_is_part_of_its_app_and_an_app_that_it_starts_is_not() {
        let keeps = |app, program| App::new(0, app, "").keeps(program);
        assert!(keeps(
            "/usr/bin/gimp-2.10",
            "/usr/lib/gimp/2.0/plug-ins/file-jpeg/file-jpeg"
        ));
        assert!(keeps(
            "/usr/bin/gimp-2.10",
            "/home/a/.config/GIMP/2.10/plug-ins/mine"
        ));
        assert!(!keeps("/usr/bin/gimp-2.10", "/usr/lib/firefox/firefox"));
        assert!(!keeps("/usr/bin/thunar", "/usr/bin/mousepad"));
        assert!(!keeps("/usr/bin/thunar", "/home/a/thunar/program"));
        assert!(!keeps(
            "/usr/bin/deskhand",
            "/usr/lib/deskhand/plugins/other"
        ));
        assert!(!keeps("/usr/bin/python3", "/usr/lib/python/plugins/other"));
    }

    #[test]
    fn an_app_is_named_by_its_program_unless_that_hosts_many() {
        let name = |program, class| App::new(0, program, class).name;
        assert_eq!(
            name("/usr/lib/libreoffice/program/soffice.bin", "Soffice"),
            "libreoffice"
        );
        assert_eq!(name("/usr/bin/python3.11", "Meld"), "meld");
        assert_eq!(name(r"C:\Windows\Notepad.exe", ""), "notepad");
        assert!(App::new(0, "/opt/deskhand-app (deleted)", "").own);
        assert!(App::new(std::process::id(), "renamed", "").own);
        assert!(App::new(0, "ssh", "XTerm").runs_commands());
        assert!(App::new(0, "", "org.kde.konsole").runs_commands());
        assert!(!App::new(0, "mousepad", "Mousepad").runs_commands());
    }
}
