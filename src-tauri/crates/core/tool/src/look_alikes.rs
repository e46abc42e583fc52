//! Names on the disk that look like one that is not there, such as a screenshot's with its narrow space.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use crate::{alike, lock};

/// Of each folder that has been listed, the names that are not ASCII, by how they look.
#[derive(Debug, Clone, Default)]
pub(crate) struct LookAlikes(Arc<Mutex<HashMap<PathBuf, Names>>>);

type Names = HashMap<String, Vec<String>>;

/// What has been listed makes no place another.
impl PartialEq for LookAlikes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for LookAlikes {}

impl LookAlikes {
    /// `name` itself, unless it is missing from `folder` and another that looks like it is there.
    pub fn meant(&self, folder: &Path, name: &OsStr) -> io::Result<OsString> {
        let found = |name: &OsStr| folder.join(name).symlink_metadata();
        let is_missing = found(name).is_err_and(|it| it.kind() == io::ErrorKind::NotFound);
        let Some(plain) = name.to_str().filter(|_| is_missing).map(alike::plain) else {
            return Ok(name.into());
        };
        let mut listed = lock(&self.0);
        let names = listed.entry(folder.into()).or_insert_with(|| list(folder));
        let mut twins = names.get(&*plain).cloned().unwrap_or_default();
        let is_name = plain.is_ascii() && !matches!(&*plain, "" | "." | "..");
        if is_name && *name != *plain && found(plain.as_ref().as_ref()).is_ok() {
            twins.push(plain.into());
        }
        twins.sort();
        match twins.as_slice() {
            [] => Ok(name.into()),
            [only] => Ok(only.into()),
            several => {
                let several: Vec<String> = several.iter().map(|it| escaped(it)).collect();
                Err(io::Error::other(format!(
                    "nothing has exactly that name, and several look like it: {}. Give one of them exactly",
                    several.join(" and ")
                )))
            }
        }
    }
}

fn list(folder: &Path) -> Names {
    let mut names = Names::new();
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let all = entries.filter_map(|entry| entry.file_name().into_string().ok());
    for name in all.filter(|name| !name.is_ascii()) {
        names
            .entry(alike::plain(&name).into())
            .or_default()
            .push(name);
    }
    names
}

/// As a JSON string, in which the differences show, and which can be given back as it is.
fn escaped(name: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", name.encode_utf16().map(unit).collect::<String>())
}
