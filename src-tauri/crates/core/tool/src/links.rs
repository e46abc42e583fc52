//! Where a path really leads.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Component, Path, PathBuf},
};

use crate::{look_alikes::LookAlikes, spelling::HERE};

/// Follows every link in `path`, dangling ones too, and keeps the part that does not exist yet.
pub fn resolve_links(path: &Path) -> io::Result<PathBuf> {
    resolve(path, None)
}

/// With `twins`, a name that is not there means the one that looks like it.
pub(crate) fn resolve(path: &Path, twins: Option<&LookAlikes>) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    follow(
        &mut resolved,
        &HERE.plain(std::path::absolute(path)?)?,
        twins,
        &mut 40,
    )?;
    HERE.stored(resolved)
}

fn follow(
    resolved: &mut PathBuf,
    path: &Path,
    twins: Option<&LookAlikes>,
    links_left: &mut u32,
) -> io::Result<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                let meant = twins.map(|it| it.meant(resolved, name)).transpose()?;
                follow_name(resolved, meant.as_deref().unwrap_or(name), links_left)?;
            }
        }
    }
    Ok(())
}

fn follow_name(resolved: &mut PathBuf, name: &OsStr, links_left: &mut u32) -> io::Result<()> {
    resolved.push(name);
    let Ok(target) = fs::read_link(&resolved) else {
        return Ok(());
    };
    *links_left = links_left
        .checked_sub(1)
        .ok_or_else(|| io::Error::other("its links form a loop"))?;
    resolved.pop();
    follow(resolved, &target, None, links_left)
}
