//! Landlock, for machines on which bubblewrap cannot start. It can only grant, and a grant covers
//! all below it, so a folder that holds something hidden is granted entry by entry.

use std::{
    collections::BTreeMap,
    fs, io,
    os::fd::{AsRawFd, OwnedFd},
    path::Path,
};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};

use super::{
    Confinement, Enclosed, Launch, Reach, caches,
    held::Supervisor,
    seccomp::{Allowed, Filter},
};

/// Linux 6.2. Before it, any file could be truncated.
const LEAST: ABI = ABI::V3;
const DEVICES: [&str; 5] = ["null", "zero", "full", "random", "urandom"];

pub(super) fn enclose(confinement: &Confinement, mut launch: Launch) -> io::Result<Enclosed> {
    let layers = caches::redirect_all(confinement, &mut launch);
    let mut borders = confinement.borders();
    borders.extend(layers.as_deref().map(|layers| (layers, Reach::Write)));
    borders.insert(Path::new("/dev"), Reach::Hidden);
    let ruleset = (ruleset(&borders).ok().flatten())
        .ok_or_else(|| io::Error::other("it needs Linux 6.2 or later, with Landlock on"))?;

    let writable = confinement
        .writable()
        .into_iter()
        .chain(layers.clone())
        .collect();
    let supervisor = Supervisor::start(confinement.watcher.clone(), writable, true)?;
    let allowed = Allowed {
        internet: confinement.network,
        unix_sockets: false,
        metadata: false,
        unseen_writes: confinement.watcher.is_none(),
    };
    let filter = Filter::new(allowed, Some(supervisor));
    let restrict = move || {
        drop_capabilities()?;
        filter.apply()?;
        enter(&ruleset)
    };
    Ok(Enclosed {
        restrict: Some(Box::new(restrict)),
        ..launch.command().into()
    })
}

fn ruleset(borders: &BTreeMap<&Path, Reach>) -> Result<Option<OwnedFd>, RulesetError> {
    let mut ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(LEAST))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::Signal)?
        .create()?;
    let make_devices = AccessFs::MakeChar | AccessFs::MakeBlock;
    let all = AccessFs::from_all(LEAST) & !make_devices;
    for (path, reach) in borders {
        match reach {
            Reach::Write => grant(&mut ruleset, path, all)?,
            Reach::Read => grant_reading(&mut ruleset, path, borders)?,
            Reach::Hidden => {}
        }
    }
    for device in DEVICES {
        grant(&mut ruleset, &Path::new("/dev").join(device), all)?;
    }
    Ok(ruleset.into())
}

fn grant_reading(
    ruleset: &mut RulesetCreated,
    path: &Path,
    borders: &BTreeMap<&Path, Reach>,
) -> Result<(), RulesetError> {
    let hidden = (borders.iter())
        .filter(|(border, reach)| **reach == Reach::Hidden && border.starts_with(path));
    let hidden: Vec<&Path> = hidden.map(|(border, _)| *border).collect();
    if hidden.is_empty() {
        return grant(ruleset, path, AccessFs::from_read(LEAST));
    }
    // The right to list would reach into a hidden folder, but gives nothing of a hidden file away.
    if !hidden.iter().any(|hidden| hidden.is_dir()) {
        grant(ruleset, path, AccessFs::ReadDir.into())?;
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        if !borders.contains_key(entry.path().as_path()) {
            grant_reading(ruleset, &entry.path(), borders)?;
        }
    }
    Ok(())
}

fn grant(
    ruleset: &mut RulesetCreated,
    path: &Path,
    rights: BitFlags<AccessFs>,
) -> Result<(), RulesetError> {
    // A grant on a link would go to its target, which may be hidden.
    let Some(handle) = PathFd::new(path).ok().filter(|_| !path.is_symlink()) else {
        return Ok(());
    };
    let rights = match path.is_dir() {
        true => rights,
        false => rights & AccessFs::from_file(LEAST),
    };
    ruleset.add_rule(PathBeneath::new(handle, rights))?;
    Ok(())
}

/// Shuts out abstract sockets made outside, and nothing else. Needs Linux 6.12.
pub(super) fn own_sockets_only() -> Option<OwnedFd> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let scoped = ruleset.scope(Scope::AbstractUnixSocket).ok()?;
    scoped.create().ok()?.into()
}

#[allow(unsafe_code)] // The library's own call may allocate, which is not safe after a fork.
pub(super) fn enter(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: takes no pointer.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Or root could load a module or open a raw socket. `no_new_privs` keeps `exec` from undoing it.
#[allow(unsafe_code)] // There is no wrapper among the features in use.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    let (mut header, none) = ([VERSION_3, 0], [0_u32; 6]);
    // SAFETY: both arrays have the layout that this version expects.
    match unsafe { libc::syscall(libc::SYS_capset, header.as_mut_ptr(), none.as_ptr()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
