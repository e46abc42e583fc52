//! Finding the program that an app's name stands for.

use std::path::PathBuf;

use deskhand_tool::{ToolError, shortened};

use crate::{Address, Result, app::plain_name};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    /// What `app(NAME)` rules will call it.
    pub app: String,
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The system lists it as an app, rather than it being any program at all.
    pub listed: bool,
}

pub fn find(address: &Address, name: &str, args: &[String]) -> Result<Launch> {
    let name = name.trim();
    if let Some(launch) = listed::find(address, name, args) {
        return Ok(launch);
    }
    let program = deskhand_process::find_program(name).map_err(|_| {
        let mut names = listed::names(address);
        names.sort();
        names.dedup();
        ToolError::not_found(format!(
            "There is no app or program named “{}”. The apps are: {}.",
            shortened(name, 60),
            shortened(&names.join(", "), 2000)
        ))
    })?;
    Ok(Launch {
        app: name_of(&program),
        program,
        args: args.to_vec(),
        listed: false,
    })
}

/// Through any links, as the running app will be known.
fn name_of(program: &std::path::Path) -> String {
    plain_name(
        &program
            .canonicalize()
            .unwrap_or_else(|_| program.into())
            .to_string_lossy(),
    )
}

#[cfg(target_os = "linux")]
mod listed {
    //! The desktop entries that app menus show.

    use std::{
        collections::{HashMap, HashSet},
        fs,
    };

    use super::{Address, Launch, name_of, plain_name};

    struct Entry {
        id: String,
        fields: HashMap<String, String>,
        command: Vec<String>,
    }

    impl Entry {
        fn parse(id: String, text: &str) -> Option<Self> {
            let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
            let group = lines
                .skip_while(|line| *line != "[Desktop Entry]")
                .skip(1)
                .take_while(|line| !line.starts_with('['));
            let pairs = group.filter_map(|line| line.split_once('='));
            let fields: HashMap<String, String> = pairs
                .map(|(key, value)| (key.trim().into(), value.trim().into()))
                .collect();
            let set = |key: &str| fields.get(key).is_some_and(|value| value == "true");
            if set("Hidden") || set("NoDisplay") || set("Terminal") {
                return None;
            }
            let command = shlex::split(&fields.get("Exec")?.replace(r"\\", r"\"))?;
            (!command.is_empty()).then_some(Self {
                id,
                fields,
                command,
            })
        }

        fn field(&self, key: &str) -> &str {
            self.fields.get(key).map_or("", String::as_str)
        }

        /// The lower the better.
        fn likeness(&self, wanted: &str) -> Option<(usize, usize)> {
            let last = self.id.rsplit('.').next().unwrap_or_default();
            let names = [
                &self.id,
                self.field("Name"),
                &plain_name(&self.command[0]),
                last,
                self.field("GenericName"),
            ];
            let rank = names
                .iter()
                .position(|name| !name.is_empty() && name.to_lowercase() == wanted)?;
            // Of the entries that start one program, the plainest is the app itself.
            Some((
                rank,
                self.command
                    .iter()
                    .filter(|word| !word.starts_with('%'))
                    .count(),
            ))
        }
    }

    fn entries(address: &Address) -> Vec<Entry> {
        let home = address
            .get("HOME")
            .map(|home| format!("{home}/.local/share"));
        let own = address.get("XDG_DATA_HOME").map(str::to_owned).or(home);
        let shared = address
            .get("XDG_DATA_DIRS")
            .unwrap_or("/usr/local/share:/usr/share")
            .split(':');
        let folders = own.as_deref().into_iter().chain(shared);
        let files = folders.flat_map(|folder| {
            fs::read_dir(format!("{folder}/applications"))
                .into_iter()
                .flatten()
                .flatten()
        });
        let mut seen = HashSet::new();
        let entry = |file: fs::DirEntry| {
            let id = file
                .file_name()
                .to_str()?
                .strip_suffix(".desktop")?
                .to_owned();
            seen.insert(id.clone()).then_some(())?;
            Entry::parse(id, &String::from_utf8_lossy(&fs::read(file.path()).ok()?))
        };
        files.filter_map(entry).collect()
    }

    pub fn names(address: &Address) -> Vec<String> {
        entries(address)
            .iter()
            .map(|entry| entry.field("Name").to_owned())
            .collect()
    }

    pub fn find(address: &Address, name: &str, given: &[String]) -> Option<Launch> {
        let wanted = name.to_lowercase();
        let alike = entries(address)
            .into_iter()
            .filter_map(|entry| Some(((entry.likeness(&wanted)?, entry.id.clone()), entry)));
        let (_, entry) = alike.min_by(|(a, _), (b, _)| a.cmp(b))?;
        let program = deskhand_process::find_program(&entry.command[0]).ok()?;
        let (mut args, mut given) = (Vec::new(), given);
        for word in &entry.command[1..] {
            match word.as_str() {
                "%f" | "%F" | "%u" | "%U" => args.extend_from_slice(std::mem::take(&mut given)),
                "%i" | "%c" | "%k" => {}
                word => args.push(word.replace("%%", "%")),
            }
        }
        args.extend_from_slice(given);
        let app = match name_of(&program).as_str() {
            "env" | "flatpak" | "snap" | "sh" | "bash" => {
                plain_name(entry.id.rsplit(['.', '_']).next()?)
            }
            app => app.to_owned(),
        };
        Some(Launch {
            app,
            program,
            args,
            listed: true,
        })
    }
}

#[cfg(not(target_os = "linux"))]
mod listed {
    //! The bundles in the Applications folders, or the shortcuts in the Start menu.

    use std::{
        env, fs,
        path::{Path, PathBuf},
    };

    use super::{Address, Launch, plain_name};

    fn apps() -> Vec<PathBuf> {
        let under = |variable: &str, rest: &str| {
            env::var_os(variable).map(|base| Path::new(&base).join(rest))
        };
        let start_menu = r"Microsoft\Windows\Start Menu\Programs";
        let (folders, ending) = match cfg!(windows) {
            true => (
                vec![
                    under("APPDATA", start_menu),
                    under("ProgramData", start_menu),
                ],
                "lnk",
            ),
            false => (
                vec![
                    under("HOME", "Applications"),
                    Some("/Applications".into()),
                    Some("/System/Applications".into()),
                ],
                "app",
            ),
        };
        let inside = |folder: PathBuf| {
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
        };
        let is_app = |path: &PathBuf| path.extension().is_some_and(|own| own == ending);
        let top = folders.into_iter().flatten().flat_map(inside);
        top.flat_map(|path| {
            if is_app(&path) {
                vec![path]
            } else {
                inside(path).filter(is_app).collect()
            }
        })
        .collect()
    }

    fn stem(path: &Path) -> String {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }

    pub fn names(_: &Address) -> Vec<String> {
        apps().iter().map(|path| stem(path)).collect()
    }

    pub fn find(_: &Address, name: &str, given: &[String]) -> Option<Launch> {
        let path = apps()
            .into_iter()
            .find(|path| stem(path).eq_ignore_ascii_case(name))?;
        let (app, path) = (
            plain_name(&stem(&path)),
            path.to_string_lossy().into_owned(),
        );
        let (opener, args) = match cfg!(windows) {
            // Explorer passes no arguments on to a shortcut.
            true if !given.is_empty() => return None,
            true => ("explorer", vec![path]),
            false => (
                "/usr/bin/open",
                ["-a".into(), path]
                    .into_iter()
                    .chain(given.iter().cloned())
                    .collect(),
            ),
        };
        Some(Launch {
            app,
            program: deskhand_process::find_program(opener).ok()?,
            args,
            listed: true,
        })
    }
}
