//! macOS and Windows have many spellings for one path, and rules must meet only one of them.
//!
//! Each function takes the system as a value, so that all of it is tested everywhere.

use std::{
    borrow::Cow,
    ffi::OsStr,
    io,
    path::{Path, PathBuf},
};

use crate::alike;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum System {
    Linux,
    MacOs,
    Windows,
}

pub(crate) const HERE: System = if cfg!(windows) {
    System::Windows
} else if cfg!(target_os = "macos") {
    System::MacOs
} else {
    System::Linux
};

/// On macOS a walk that enters it meets the home under another name.
pub(crate) const DATA_VOLUME: &str = "/System/Volumes/Data";

/// The folders that macOS shows both at the top and in its data volume.
const FIRMLINKS: &str = "applications library users volumes cores opt private usr";

impl System {
    /// The usual spelling of an absolute path, without looking at the disk.
    pub fn plain(self, path: PathBuf) -> io::Result<PathBuf> {
        let plain = match self {
            Self::Linux => return Ok(path),
            Self::MacOs => plain_on_macos,
            Self::Windows => plain_on_windows,
        };
        let text = path.to_str().ok_or("its name is not valid Unicode");
        let plain = text.and_then(plain).map(PathBuf::from);
        plain.map_err(|why| io::Error::new(io::ErrorKind::InvalidInput, why))
    }

    /// With what exists of it named as the disk names it: in its own case, and with no `PROGRA~1`.
    pub fn stored(self, path: PathBuf) -> io::Result<PathBuf> {
        if self == Self::Linux {
            return Ok(path);
        }
        let stored = path.ancestors().find_map(|above| {
            let mut stored = above.canonicalize().ok()?;
            stored.extend(path.strip_prefix(above).ok()?);
            Some(stored)
        });
        self.plain(stored.unwrap_or(path))
    }

    /// Equal for names that may be one file, or that the tools take for each other. Only for refusing.
    pub fn folded(self, name: &OsStr) -> String {
        match (self, alike::plain(&name.to_string_lossy())) {
            (Self::Linux, name) => name.to_ascii_lowercase(),
            // By way of capitals, since to APFS `ſ` is an `s`.
            (_, name) => name.to_uppercase().to_lowercase(),
        }
    }

    pub fn may_be_same(self, one: &OsStr, other: &OsStr) -> bool {
        one.eq_ignore_ascii_case(other)
            || !(one.is_ascii() && other.is_ascii()) && self.folded(one) == self.folded(other)
    }

    /// Equal for words that may start one program. Only for refusing.
    pub fn program_name(self, word: &str) -> Option<Cow<'_, str>> {
        let name = Path::new(word).file_name()?;
        if self == Self::Linux {
            return Some(name.to_string_lossy());
        }
        let name = self.folded(name);
        let bare = match name.rsplit_once('.') {
            Some((bare, "exe" | "com" | "cmd" | "bat")) if self == Self::Windows => bare,
            _ => &name,
        };
        Some(bare.to_owned().into())
    }

    fn split_command(self, text: &str) -> Option<Vec<String>> {
        if self != Self::Windows {
            return shlex::split(text);
        }
        let (mut escaped, mut quote) = (String::new(), None);
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            escaped.push(character);
            match (character, quote) {
                ('\\', None) => escaped.push('\\'),
                ('\\', Some('"')) => escaped.extend(characters.next()),
                ('"' | '\'', None) => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                _ => {}
            }
        }
        shlex::split(&escaped)
    }
}

/// Into words, as a shell would. On Windows a backslash outside quotes is part of a path.
pub fn split_command(text: &str) -> Option<Vec<String>> {
    HERE.split_command(text)
}

fn plain_on_macos(path: &str) -> Result<String, &'static str> {
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let top: Vec<String> = (parts.iter().take(4))
        .map(|part| System::MacOs.folded(part.as_ref()))
        .collect();
    match top.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [".vol" | ".file" | ".nofollow" | ".resolve", ..] | ["dev", "fd", ..] => {
            Err("it is a system alias for another path. Give the file's own path")
        }
        ["system", "volumes", "data", name] if FIRMLINKS.split(' ').any(|it| it == name) => {
            Ok(format!("/{}", parts[3..].join("/")))
        }
        // A search or a rule from there would reach the home under another name.
        ["system", "volumes", "data"] => Ok("/".into()),
        _ => Ok(path.into()),
    }
}

fn plain_on_windows(path: &str) -> Result<String, &'static str> {
    const DEVICE: &str = "it names a device, not a file";
    let has_drive = |path: &str| matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]);
    let path = path.replace('/', r"\");
    let path = match (path.strip_prefix(r"\\?\UNC\"), path.strip_prefix(r"\\?\")) {
        (Some(shared), _) => format!(r"\\{shared}"),
        (_, Some(local)) if has_drive(local) => local.into(),
        _ if [r"\\?\", r"\\.\", r"\??\"]
            .iter()
            .any(|it| path.starts_with(it)) =>
        {
            return Err(DEVICE);
        }
        _ => path,
    };
    let (drive, names) = path.split_at(if has_drive(&path) { 2 } else { 0 });
    for name in names
        .split('\\')
        .filter(|name| !matches!(*name, "." | ".."))
    {
        let stem = name.split('.').next().unwrap_or(name).trim_end();
        if name.contains(':') {
            return Err("on Windows a name cannot hold a colon");
        } else if name.ends_with(['.', ' ']) {
            return Err("on Windows a name cannot end in a dot or a space");
        } else if let b"CON"
        | b"PRN"
        | b"AUX"
        | b"NUL"
        | b"CONIN$"
        | b"CONOUT$"
        | [b'C', b'O', b'M', b'1'..=b'9']
        | [b'L', b'P', b'T', b'1'..=b'9'] = stem.to_ascii_uppercase().as_bytes()
        {
            return Err(DEVICE);
        }
    }
    Ok(drive.to_ascii_uppercase() + names)
}

#[cfg(test)]
mod tests {
    use super::{System::*, *};

    #[test]
    fn a_windows_path_has_one_spelling_or_is_refused() {
        for (given, plain) in [
            (r"\\?\c:\Users\me", r"C:\Users\me"),
            ("c:/Users/../me/.ssh", r"C:\Users\..\me\.ssh"),
            (r"\\?\UNC\server\share\a", r"\\server\share\a"),
            (r"D:\console\com10.txt", r"D:\console\com10.txt"),
        ] {
            assert_eq!(plain_on_windows(given).unwrap(), plain);
        }
        for refused in [
            r"C:\w\.env::$DATA",
            r"C:\w\.git::$INDEX_ALLOCATION\config",
            r"\\?\C:\w\.env.",
            r"C:\w\.ssh \key",
            r"C:\w\nul.txt",
            r"C:\w\Com1",
            r"\\.\C:\w",
            "//./pipe/name",
            r"\??\C:\w",
            r"\\?\GLOBALROOT\Device\HarddiskVolume1\w",
        ] {
            assert!(plain_on_windows(refused).is_err(), "{refused}");
        }
    }

    #[test]
    fn a_macos_path_has_one_spelling_or_is_refused() {
        for (given, plain) in [
            ("/System/Volumes/Data/Users/me/.ssh", "/Users/me/.ssh"),
            ("/system/volumes/DATA", "/"),
            ("/System/Volumes/Data/mnt/a", "/System/Volumes/Data/mnt/a"),
            ("/Users/me/.vol/a:b.", "/Users/me/.vol/a:b."),
        ] {
            assert_eq!(plain_on_macos(given).unwrap(), plain);
        }
        for refused in ["/.vol/1/2", "/.nofollow/Users/me", "/dev/fd/5"] {
            assert!(plain_on_macos(refused).is_err(), "{refused}");
        }
    }

    #[test]
    fn names_and_programs_are_one_where_the_system_takes_them_as_one() {
        let same = |system: System, one: &str| system.may_be_same(one.as_ref(), ".zshrc".as_ref());
        assert!(same(MacOs, ".zſhrc") && same(Windows, ".ZSHRC"));
        assert!(!same(Linux, ".zſhrc") && !same(MacOs, ".zshrç"));
        assert!(Linux.may_be_same("Tax\u{A0}2026".as_ref(), "Tax 2026".as_ref()));
        let names = [Linux, MacOs, Windows].map(|it| it.program_name("/bin/RM.exe").unwrap());
        assert_eq!(names, ["RM.exe", "rm.exe", "rm"]);
    }

    #[test]
    fn a_windows_command_keeps_its_backslashes_and_reads_back_as_it_was_written() {
        let words = Windows.split_command(r#"C:\bin\a.exe "C:\my files\b" '\\c\'"#);
        let words = words.unwrap();
        assert_eq!(words, [r"C:\bin\a.exe", r"C:\my files\b", r"\\c\"]);
        let words = [words, vec![r#"it's \ "so" $"#.into()]].concat();
        let written = shlex::try_join(words.iter().map(String::as_str)).unwrap();
        assert_eq!(Windows.split_command(&written).unwrap(), words);
        assert_eq!(Linux.split_command(r"a\ b").unwrap(), ["a b"]);
    }
}
