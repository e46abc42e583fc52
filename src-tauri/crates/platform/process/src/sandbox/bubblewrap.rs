//! bubblewrap: the confinement becomes mounts, in namespaces of the program's own.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs, io,
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
    process,
};

use rustix::fs::{
    AtFlags, CWD, FileType, Mode, OFlags, mkdirat, mknodat, openat, readlinkat, unlinkat,
};

use super::{
    Confinement, Enclosed, Launch, Reach,
    caches::{self, Cache},
    held::Supervisor,
    landlock,
    seccomp::{self, Filter},
};
use crate::{Command, find_program};

#[derive(Debug, Clone)]
pub(super) struct Bubblewrap {
    program: PathBuf,
    /// Needs bubblewrap 0.11, and a file system that can hold a layer.
    overlays: bool,
}

enum Mount {
    Bind(PathBuf, Reach),
    HideFolder,
    HideFile,
    Layer(Cache),
    Link(PathBuf),
    /// A folder in a hidden one, on the way to something that is granted.
    Passage,
}

impl Bubblewrap {
    pub async fn find(layers: &Path) -> Result<Self, String> {
        let program = find_program("/usr/bin/bwrap").or_else(|_| find_program("bwrap"));
        let program = program.map_err(|_| "Install the package bubblewrap for a sandbox.")?;
        let overlays = try_overlay(&program, layers).await.unwrap_or(false);
        Ok(Self { program, overlays })
    }

    pub fn enclose(&self, confinement: &Confinement, mut launch: Launch) -> io::Result<Enclosed> {
        let mut mounts = mounts(confinement);
        launch.env.insert("TMPDIR".into(), "/tmp".into());
        let work_folder = self.add_caches(confinement, &mut mounts, &mut launch)?;

        if let Some(blank) = unreadable_file(confinement) {
            // Programs that copy or list a folder stumble over a device where a file was.
            for (path, mount) in &mut mounts {
                if matches!(mount, Mount::HideFile) && path.is_file() {
                    *mount = Mount::Bind(blank.clone(), Reach::Read);
                }
            }
        }

        add_passages(confinement, &mut mounts);
        for (path, mount) in &mounts {
            if let Some((_, Mount::Bind(source, _))) = mount_around(path, &mounts)
                && *source == confinement.scratch
            {
                let is_folder = match mount {
                    Mount::Bind(source, _) => source.is_dir(),
                    _ => path.is_dir(),
                };
                make_mount_point(source, path, is_folder)?;
            }
        }

        let mut command = process::Command::new(&self.program);
        // The program's variables, such as `LD_PRELOAD`, must not act on bubblewrap itself.
        command.env_clear().current_dir("/");
        command.args(["--unshare-all", "--cap-drop", "ALL"]);
        command.args(confinement.network.then_some("--share-net"));
        for (index, (path, mount)) in mounts.iter().enumerate() {
            let work = (work_folder.as_ref()).map(|work| work.path().join(index.to_string()));
            mount.add_to(&mut command, path, work)?;
            if path == Path::new("/") {
                command.args(["--dev", "/dev", "--proc", "/proc"]);
            }
        }
        for (path, mount) in &mounts {
            if let Mount::HideFolder = mount {
                command.arg("--remount-ro").arg(path);
            }
        }
        for (name, value) in &launch.env {
            command.arg("--setenv").arg(name).arg(value);
        }
        if let Some(folder) = &launch.folder {
            command.arg("--chdir").arg(folder);
        }
        command.arg("--").arg(launch.program).args(launch.args);

        // A shared network includes the abstract sockets, and the display listens on one.
        let scope = confinement
            .network
            .then(landlock::own_sockets_only)
            .flatten();
        let allowed = seccomp::Allowed {
            internet: true,
            unix_sockets: !confinement.network || scope.is_some(),
            metadata: true,
            unseen_writes: confinement.watcher.is_none(),
        };
        let supervisor = (confinement.watcher.clone())
            .map(|watcher| Supervisor::start(Some(watcher), confinement.writable(), false));
        let filter = Filter::new(allowed, supervisor.transpose()?);
        let restrict = move || {
            filter.apply()?;
            scope.as_ref().map_or(Ok(()), landlock::enter)
        };
        Ok(Enclosed {
            command,
            restrict: Some(Box::new(restrict)),
            work_folder: work_folder.map(super::WorkFolder),
        })
    }

    /// Returns the folder that lasting layers need. Only downloads last: closing such a layer
    /// flushes the whole disk, which would slow every other command.
    fn add_caches(
        &self,
        confinement: &Confinement,
        mounts: &mut BTreeMap<PathBuf, Mount>,
        launch: &mut Launch,
    ) -> io::Result<Option<tempfile::TempDir>> {
        let Some((home, layers)) = &confinement.caches else {
            return Ok(None);
        };
        let redirected = layers.join(caches::REDIRECTED);
        fs::create_dir_all(&redirected)?;
        let inside = Path::new("/tmp/.package-caches");
        mounts.insert(inside.into(), Mount::Bind(redirected.clone(), Reach::Write));

        let mount_table = fs::read_to_string("/proc/self/mountinfo")?;
        let layered = caches::all(home, &layers.join("layers"), launch);
        let elsewhere = caches::all(home, &redirected, launch);
        for (mut cache, fallback) in layered.into_iter().zip(elsewhere) {
            if confinement.reach(&cache.real) == Reach::Write {
                continue;
            }
            if self.overlays && cache.is_cargo() && confinement.network {
                let _ = fs::create_dir(&cache.real);
            }
            let holds_a_mount = mount_table.contains(&format!(" {}/", cache.real.display()));
            let can_layer = self.overlays
                && cache.real.is_dir()
                && !layers.starts_with(&cache.real)
                && !holds_a_mount;
            if can_layer {
                fs::create_dir_all(&cache.private)?;
                let place = cache.real.clone();
                // Beside packages, `~/.cache` holds thumbnails, mail and visited pages.
                if confinement.reach(&place) == Reach::Hidden {
                    cache.real = layers.join("empty");
                    fs::create_dir_all(&cache.real)?;
                }
                mounts.insert(place, Mount::Layer(cache));
            } else {
                fallback.redirect(confinement.network, launch);
            }
        }
        for value in launch.env.values_mut() {
            let (outside, inside) = (redirected.to_string_lossy(), inside.to_string_lossy());
            if let Some(text) = value.to_str().filter(|text| text.contains(&*outside)) {
                *value = text.replace(&*outside, &inside).into();
            }
        }
        let lasting = confinement.network.then(|| tempfile::tempdir_in(layers));
        lasting.transpose()
    }
}

/// It lies where no command can swap it for a link.
fn unreadable_file(confinement: &Confinement) -> Option<PathBuf> {
    let file = confinement.caches.as_ref()?.1.join("unreadable");
    let _ = mknodat(CWD, &file, FileType::RegularFile, Mode::empty(), 0);
    let found = fs::symlink_metadata(&file).ok()?;
    (found.is_file() && found.mode() & 0o777 == 0).then_some(file)
}

fn mounts(confinement: &Confinement) -> BTreeMap<PathBuf, Mount> {
    let mut mounts = BTreeMap::new();
    let pins = confinement.pins().map(|path| (path, Reach::Write));
    let veils = (confinement.veils.iter()).map(|path| (path.as_path(), confinement.reach(path)));
    for (path, reach) in pins.chain(veils).chain(confinement.borders()) {
        // Nothing can be mounted on a link. What it leads to has a border of its own.
        let in_run = reach == Reach::Read && path.parent() == Some(Path::new("/run"));
        let Ok(found) = fs::symlink_metadata(path) else {
            continue;
        };
        let mount = match reach {
            _ if path == confinement.scratch || (found.is_symlink() && !in_run) => continue,
            Reach::Hidden if path == Path::new("/tmp") => {
                Mount::Bind(confinement.scratch.clone(), Reach::Write)
            }
            Reach::Hidden if found.is_dir() => Mount::HideFolder,
            Reach::Hidden => Mount::HideFile,
            _ => Mount::Bind(path.into(), reach),
        };

        mounts.insert(path.into(), mount);
    }
    // A read-only mount does not keep a program from connecting to a socket.
    for socket in listening_sockets() {
        if confinement.reach(&socket) != Reach::Hidden {
            mounts.insert(socket, Mount::HideFile);
        }
    }
    mounts
}

fn mount_around<'a>(
    path: &Path,
    mounts: &'a BTreeMap<PathBuf, Mount>,
) -> Option<(&'a PathBuf, &'a Mount)> {
    (path.ancestors().skip(1)).find_map(|above| mounts.get_key_value(above))
}

/// Left to bubblewrap these folders could be listed, and would seem to hold nothing else.
fn add_passages(confinement: &Confinement, mounts: &mut BTreeMap<PathBuf, Mount>) {
    for (link, text) in &confinement.links {
        if let Some((_, Mount::HideFolder)) = mount_around(link, mounts) {
            mounts
                .entry(link.clone())
                .or_insert(Mount::Link(text.clone()));
        }
    }
    let mut passages = Vec::new();
    for path in mounts.keys() {
        if let Some((hidden, Mount::HideFolder)) = mount_around(path, mounts) {
            let between = path.ancestors().skip(1).take_while(|above| above != hidden);
            passages.extend(between.map(|folder| (folder.into(), Mount::Passage)));
        }
    }
    mounts.extend(passages);
}

/// A mount in `/tmp` needs a place in the scratch folder, which stays there. Left to bubblewrap it
/// would be readable, and pass for an empty file in later commands, and old versions would follow
/// a planted link to make it.
fn make_mount_point(scratch: &Path, mounted: &Path, is_folder: bool) -> io::Result<()> {
    let Ok(inside) = mounted.strip_prefix("/tmp") else {
        return Ok(());
    };
    let how = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut folder = openat(CWD, scratch, how, Mode::empty())?;
    let mut parts = inside.iter().peekable();
    while let Some(part) = parts.next() {
        let last = parts.peek().is_none();
        if readlinkat(&folder, part, Vec::new()).is_ok() {
            unlinkat(&folder, part, AtFlags::empty())?;
        }
        // It is there already, or bubblewrap will say what is wrong.
        let _ = match (last, is_folder) {
            (false, _) => mkdirat(&folder, part, Mode::RWXU),
            (true, true) => mkdirat(&folder, part, Mode::WUSR | Mode::XUSR),
            (true, false) => mknodat(&folder, part, FileType::RegularFile, Mode::empty(), 0),
        };
        folder = openat(&folder, part, how, Mode::empty())?;
    }
    Ok(())
}

fn listening_sockets() -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut paths: Vec<&str> = (table.lines())
        .filter_map(|line| line.get(line.find(" /")? + 1..))
        .collect();
    paths.sort_unstable();
    paths.dedup();
    let is_socket = |path: &PathBuf| fs::metadata(path).is_ok_and(|it| it.file_type().is_socket());
    (paths.into_iter())
        .filter_map(|path| fs::canonicalize(path).ok())
        .filter(|path| is_socket(path) && !path.starts_with("/dev"))
        .filter(|path| !path.ancestors().skip(1).any(is_closed_to_root))
        .collect()
}

/// Inside, root is an ordinary user: bubblewrap would fail at a mount in such a folder.
fn is_closed_to_root(folder: &Path) -> bool {
    let closed = |it: fs::Metadata| it.uid() != 0 && it.gid() != 0 && it.mode() & 1 == 0;
    rustix::process::geteuid().is_root() && fs::metadata(folder).is_ok_and(closed)
}

impl Mount {
    fn add_to(
        &self,
        command: &mut process::Command,
        path: &Path,
        work: Option<PathBuf>,
    ) -> io::Result<()> {
        match (self, work) {
            (Self::Bind(source, Reach::Write), _) => command.arg("--bind").arg(source),
            (Self::Bind(source, _), _) => command.arg("--ro-bind").arg(source),
            (Self::HideFolder, _) => command.args(["--perms", "0111", "--tmpfs"]),
            (Self::Passage, _) => command.args(["--perms", "0111", "--dir"]),
            (Self::Link(text), _) => command.arg("--symlink").arg(text),
            // Devices are off on this mount, so opening it is refused rather than giving nothing.
            (Self::HideFile, _) => command.args(["--ro-bind", "/dev/null"]),
            (Self::Layer(cache), Some(work)) => {
                fs::create_dir(&work)?;
                command.args(overlay(&cache.real, &cache.private, &work))
            }
            (Self::Layer(cache), None) => {
                command.arg("--overlay-src").arg(&cache.real);
                command.arg("--overlay-src").arg(&cache.private);
                command.arg("--tmp-overlay")
            }
        }
        .arg(path);
        Ok(())
    }
}

fn overlay<'a>(lower: &'a Path, upper: &'a Path, work: &'a Path) -> [&'a OsStr; 5] {
    let (source, overlay) = ("--overlay-src".as_ref(), "--overlay".as_ref());
    [
        source,
        lower.as_ref(),
        overlay,
        upper.as_ref(),
        work.as_ref(),
    ]
}

async fn try_overlay(program: &Path, layers: &Path) -> Option<bool> {
    fs::create_dir_all(layers).ok()?;
    let folder = tempfile::tempdir_in(layers).ok()?;
    let [lower, upper] = ["lower", "upper"].map(|name| folder.path().join(name));
    fs::create_dir(&lower).and(fs::create_dir(&upper)).ok()?;
    let trial = Command::new(program)
        .args(["--unshare-all", "--ro-bind", "/", "/"])
        .args(["--overlay-src".as_ref(), lower.as_path()])
        .args(["--overlay-src".as_ref(), upper.as_path()])
        .args(["--tmp-overlay".as_ref(), lower.as_path()])
        .args(["/bin/sh", "-c", ":"]);
    let holds_layers = rustix::fs::statfs(layers).is_ok_and(|disk| {
        // ext4, XFS, Btrfs, F2FS and tmpfs.
        [0xEF53, 0x5846_5342, 0x9123_683E, 0xF2F5_2010, 0x0102_1994].contains(&(disk.f_type as u32))
    });
    Some(holds_layers && trial.output().await.ok()?.status.success())
}
