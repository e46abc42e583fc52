//! Going through a folder in parallel, as ripgrep does: without what is ignored, and without links.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::{Duration, Instant},
};

use deskhand_fs::disk::Folder;
use deskhand_tool::{
    CancellationToken, Description, Effect, Restrictions, RunCx, Sieve, ToolError, alike, counted,
    lock,
};
use deskhand_undo::Undo;
use globset::{GlobBuilder, GlobMatcher};
use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::{
    alike::has_words,
    limits,
    work::{Planning, Running, running},
};

pub(crate) struct Walk {
    pub root: PathBuf,
    pub is_folder: bool,
    pub include_ignored: bool,
    pub include_hidden: bool,
    pub max_depth: Option<usize>,
    sieve: Sieve,
}

pub(crate) struct Found<T> {
    pub items: Vec<T>,
    /// What was left out, a line in brackets each.
    pub notes: String,
    pub is_whole: bool,
    /// The files that were passed over as they are not text.
    pub binary: Vec<PathBuf>,
}

/// Says when a search is to end early.
pub(crate) struct Clock {
    deadline: Instant,
    cancel: CancellationToken,
}

/// Why a file that could have matched was not looked into.
pub(crate) enum Skip {
    Unreadable,
    Restricted,
    Binary(PathBuf),
}

impl Skip {
    pub fn if_restricted(file: &DirEntry, restrictions: &Restrictions) -> Result<(), Self> {
        if restrictions.is_empty() {
            return Ok(());
        }
        let bytes = file.metadata().map_err(|_| Self::Unreadable)?.len();
        restrictions
            .reading(file.path(), bytes)
            .map_err(|_| Self::Restricted)
    }
}

impl Clock {
    pub fn start(cancel: &CancellationToken, limit: Duration) -> Self {
        let (deadline, cancel) = (Instant::now() + limit, cancel.clone());
        Self { deadline, cancel }
    }

    pub fn is_up(&self) -> bool {
        Instant::now() > self.deadline || self.cancel.is_cancelled()
    }
}

/// The clock is looked at between pieces of work. This holds even if one piece takes too long.
pub(crate) async fn searching<T: Send + 'static>(
    undo: &Arc<Undo>,
    cx: &RunCx,
    work: impl FnOnce(&Running, &Clock) -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    let work = running(undo, cx, |cx| {
        work(cx, &Clock::start(&cx.cancel, limits::SEARCH_TIME))
    });
    let ended = tokio::time::timeout(limits::SEARCH_TIME + Duration::from_secs(5), work).await;
    ended.map_err(|_| ToolError::timed_out(out_of_time()))?
}

pub(crate) fn out_of_time() -> String {
    let limit = limits::SEARCH_TIME.as_secs();
    format!("The search reached its limit of {limit} s. Give a narrower path or a simpler pattern.")
}

impl Walk {
    /// Of the workspace, if there is no `path`.
    pub fn new(path: Option<&str>, cx: &Planning) -> Result<Self, ToolError> {
        let root = cx
            .places
            .resolve(path.filter(|path| !path.is_empty()).unwrap_or("."))?;
        Ok(Self {
            is_folder: cx.existing(&root, Effect::Read)?.is_dir(),
            include_ignored: false,
            include_hidden: true,
            max_depth: None,
            sieve: cx.sieve(&root)?,
            root,
        })
    }

    pub fn of_folder(path: Option<&str>, cx: &Planning) -> Result<Self, ToolError> {
        let walk = Self::new(path, cx)?;
        match walk.is_folder {
            true => Ok(walk),
            false => Err(ToolError::invalid(format!(
                "{} is not a folder. Name one.",
                walk.root.display()
            ))),
        }
    }

    pub fn describe(&self, summary: String) -> Description {
        Description::new(summary)
            .effect(self.sieve.effect.clone())
            .path("In", &self.root)
    }

    /// `entry` without the root. It compares no parts, since it is asked of every entry.
    pub fn inside<'a>(&self, entry: &'a Path) -> &'a Path {
        let root = self.root.as_os_str().len();
        match entry.to_str().and_then(|entry| entry.get(root..)) {
            Some(rest) => Path::new(rest.trim_start_matches(std::path::is_separator)),
            None => entry.strip_prefix(&self.root).unwrap_or(entry),
        }
    }

    /// Each thread makes a visitor of its own. The items come in no order.
    pub fn collect<T: Send, V>(&self, clock: &Clock, visitor: impl Fn() -> V) -> Found<T>
    where
        V: FnMut(DirEntry) -> Result<Option<T>, Skip> + Send,
    {
        let (items, binary) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
        let [protected, unreadable, restricted, unvisited] = &[const { AtomicUsize::new(0) }; 4];
        let count = |counter: &AtomicUsize, then| {
            counter.fetch_add(1, Ordering::Relaxed);
            then
        };
        let is_in_repository = self
            .root
            .ancestors()
            .any(|above| above.join(".git").exists());
        let mut builder = WalkBuilder::new(&self.root);
        builder
            .standard_filters(!self.include_ignored)
            .hidden(!self.include_hidden)
            // Inside a repository, a `.gitignore` above it must not count.
            .require_git(is_in_repository)
            .max_depth(self.max_depth);
        builder.build_parallel().run(|| {
            let (mut visit, items, binary) = (visitor(), &items, &binary);
            Box::new(move |entry| match entry {
                _ if clock.is_up() => count(unvisited, WalkState::Quit),
                Err(error) if error.is_io() => count(unreadable, WalkState::Continue),
                Err(_) => WalkState::Continue,
                Ok(entry) if entry.depth() == 0 && self.is_folder => WalkState::Continue,
                Ok(entry) if entry.depth() > 0 && entry.file_name() == ".git" => WalkState::Skip,
                Ok(entry) if entry.depth() > 0 && self.sieve.hides_entry(entry.path()) => {
                    count(protected, WalkState::Skip)
                }
                Ok(entry) => match visit(entry) {
                    Ok(None) => WalkState::Continue,
                    Ok(Some(item)) => {
                        lock(items).push(item);
                        WalkState::Continue
                    }
                    Err(_) if clock.is_up() => count(unvisited, WalkState::Quit),
                    Err(Skip::Binary(path)) => {
                        lock(binary).push(path);
                        WalkState::Continue
                    }
                    Err(Skip::Unreadable) => count(unreadable, WalkState::Continue),
                    Err(Skip::Restricted) => count(restricted, WalkState::Continue),
                },
            })
        });
        let mut notes = String::new();
        let reasons = [
            (protected, "protected, as credentials are"),
            (unreadable, "unreadable, or too large"),
            (restricted, "restricted by the user's settings"),
        ];
        for (counter, why) in reasons {
            if let left_out @ 1.. = counter.load(Ordering::Relaxed) {
                notes += &format!("\n[{} left out: {why}.]", counted(left_out, "path"));
            }
        }
        let is_whole = unvisited.load(Ordering::Relaxed) == 0;
        if !is_whole {
            notes += &format!("\n[This is incomplete. {}]", out_of_time());
        }
        let items = items.into_inner().unwrap_or_else(PoisonError::into_inner);
        Found {
            items,
            notes,
            is_whole,
            binary: binary.into_inner().unwrap_or_else(PoisonError::into_inner),
        }
    }

    /// To follow "nothing was found".
    pub fn about_ignored(&self) -> &'static str {
        match self.include_ignored || !self.is_folder {
            true => "",
            false => " What ignore files name was skipped; include_ignored searches that too.",
        }
    }
}

pub(crate) fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
}

pub(crate) fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// Opens files without following a link, and keeps the folder of the last, where the next mostly is.
#[derive(Default)]
pub(crate) struct Opener(Option<(PathBuf, Folder)>);

impl Opener {
    pub fn open(&mut self, path: &Path) -> io::Result<File> {
        let (parent, name) =
            (path.parent().zip(path.file_name())).ok_or(io::ErrorKind::IsADirectory)?;
        let known = self
            .0
            .take()
            .filter(|(known, _)| known.as_os_str() == parent.as_os_str());
        let (_, folder) = self.0.insert(match known {
            Some(known) => known,
            None => (parent.into(), Folder::open(parent)?),
        });
        folder.file(name)
    }
}

/// Matches a path as it is written, or as it looks.
#[derive(Clone)]
pub(crate) struct Matcher {
    exact: GlobMatcher,
    by_looks: Option<GlobMatcher>,
}

impl Matcher {
    pub fn is_match(&self, path: &Path) -> bool {
        let by_looks = |glob: &GlobMatcher| {
            let text = path
                .to_str()
                .filter(|it| !it.is_ascii() || glob.glob() != self.exact.glob());
            text.is_some_and(|it| glob.is_match(&*alike::plain(it)))
        };
        self.exact.is_match(path) || self.by_looks.as_ref().is_some_and(by_looks)
    }
}

pub(crate) fn glob(pattern: &str) -> Result<Matcher, ToolError> {
    Ok(Matcher {
        exact: compiled(pattern)?,
        by_looks: has_words(pattern)
            .then(|| compiled(&alike::plain(pattern)).ok())
            .flatten(),
    })
}

fn compiled(pattern: &str) -> Result<GlobMatcher, ToolError> {
    let built = GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build();
    // Unlike a single glob, a set reports a pattern that is too large instead of panicking.
    let checked = built.and_then(|glob| globset::GlobSet::new([&glob]).map(|_| glob));
    checked.map(|glob| glob.compile_matcher()).map_err(|error| {
        ToolError::invalid(format!(
            "The glob is not valid: {}. Write it as in src/**/*.{{js,ts}}.",
            error.kind()
        ))
    })
}

/// Which files to look into. As in an ignore file, a pattern without a slash is for names at any
/// depth, and `!` turns it round.
pub(crate) struct Filter(Option<(Matcher, bool)>);

impl Filter {
    pub fn new(pattern: Option<&str>) -> Result<Self, ToolError> {
        let Some(pattern) = pattern.filter(|pattern| !pattern.is_empty()) else {
            return Ok(Self(None));
        };
        let (pattern, wanted) = pattern
            .strip_prefix('!')
            .map_or((pattern, true), |rest| (rest, false));
        let depth = if pattern.contains('/') { "" } else { "**/" };
        let inside = if pattern.ends_with('/') { "**" } else { "" };
        let pattern = pattern.trim_start_matches("./");
        Ok(Self(Some((
            glob(&format!("{depth}{pattern}{inside}"))?,
            wanted,
        ))))
    }

    /// The pattern may start from the folder that is searched, or from the workspace.
    pub fn admits(&self, entry: &DirEntry, walk: &Walk, workspace: &Path) -> bool {
        let matches = |glob: &Matcher| {
            let path = entry.path();
            glob.is_match(walk.inside(path))
                || walk.root != workspace
                    && glob.is_match(path.strip_prefix(workspace).unwrap_or(path))
        };
        is_file(entry) && (self.0.as_ref()).is_none_or(|(glob, wanted)| matches(glob) == *wanted)
    }
}
