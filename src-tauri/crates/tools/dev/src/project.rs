//! The project that a path belongs to, and how to run a program in it.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use deskhand_commands::{Commands, Mode, Needs, Plan, Request, What};
use deskhand_process::find_program;
use deskhand_tool::{Describe, Description, Effect, Places, PlanCx, ToolError, blocking};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Ruby,
    Python,
    Rust,
    JavaScript,
}

impl Language {
    pub const ALL: [Self; 4] = [Self::Ruby, Self::Python, Self::Rust, Self::JavaScript];

    pub fn of(file: &Path) -> Option<Self> {
        Some(match file.extension()?.to_ascii_lowercase().to_str()? {
            "rb" | "rake" | "gemspec" | "ru" => Self::Ruby,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::JavaScript,
            _ => return None,
        })
    }

    fn manifests(self) -> &'static str {
        match self {
            Self::Ruby => "Gemfile gems.rb .rspec Rakefile .rubocop.yml .standard.yml",
            Self::Python => {
                "pyproject.toml setup.py setup.cfg pytest.ini tox.ini ruff.toml .ruff.toml"
            }
            Self::Rust => "Cargo.toml",
            Self::JavaScript => "package.json",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Project {
    pub root: PathBuf,
    /// The file or folder that was named, which may be the root.
    pub target: PathBuf,
    /// What followed a file's name to choose one test: `:12` or `::test_name`.
    pub selector: String,
    /// Known from the tool that was named, or from the file.
    pub language: Option<Language>,
    pub places: Places,
}

/// A program with its arguments and variables.
pub(crate) struct Line {
    words: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

/// A command, and what its tool needs to read its output.
pub(crate) struct Planned<T> {
    pub command: Plan,
    pub project: Project,
    pub kind: T,
}

impl<T> Describe for Planned<T> {
    fn describe(&self) -> Description {
        self.command.describe()
    }
}

impl Line {
    pub fn new(program: impl AsRef<Path>) -> Self {
        let words = vec![program.as_ref().to_string_lossy().into()];
        Self {
            words,
            variables: Vec::new(),
        }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.words.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn variable(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn within(mut self, folder: &Path) -> What {
        What::Program {
            command: self.words.remove(0),
            args: self.words,
            folder: Some(folder.into()),
            variables: self.variables,
        }
    }
}

/// A relative path as an argument that no program takes for an option.
pub(crate) fn argument(path: &Path) -> String {
    match path.to_string_lossy() {
        path if path.is_empty() => ".".into(),
        path if path.starts_with(['-', '@', ':']) => format!("./{path}"),
        path => path.into(),
    }
}

/// Plans the command that `choose` makes for the project at `path`.
pub(crate) async fn plan<T: Send + 'static>(
    commands: &Commands,
    (path, language): (Option<String>, Option<Language>),
    (mode, mut needs): (Mode, Needs),
    cx: &PlanCx,
    choose: impl FnOnce(&Project) -> Result<(T, Line), ToolError> + Send + 'static,
) -> Result<Planned<T>, ToolError> {
    let (places, permissions) = (cx.places().clone(), cx.permissions());
    let find = move || {
        let path = path.filter(|path| !path.is_empty()).unwrap_or(".".into());
        permissions.heed_denials(&Effect::Read(places.resolve(&path)?))?;
        let project = Project::find(&path, language, places)?;
        Ok((choose(&project)?, project))
    };
    let ((kind, line), project) = blocking(find).await?;
    if !project.root.starts_with(&project.places.workspace) {
        needs.write.push(project.root.to_string_lossy().into());
    }
    let what = line.within(&project.root);
    let command = Plan::new(commands, Request { what, mode, needs }, cx).await?;
    Ok(Planned {
        command,
        project,
        kind,
    })
}

const TEST_FOLDERS: [&str; 3] = ["spec", "test", "tests"];

impl Project {
    fn find(path: &str, language: Option<Language>, places: Places) -> Result<Self, ToolError> {
        let cuts = path
            .match_indices(':')
            .map(|(at, _)| at)
            .filter(|at| *at > 1);
        let mut readings = [path.len()]
            .into_iter()
            .chain(cuts)
            .map(|at| path.split_at(at));
        let found = readings.find_map(|(file, selector)| {
            let target = places.resolve(file).ok().filter(|target| target.exists())?;
            Some((target, selector.to_owned()))
        });
        let (target, selector) = found.ok_or_else(|| {
            ToolError::not_found(format!(
                "{path} does not exist. Check the path, or find it with glob."
            ))
        })?;
        let language = language.or(Language::of(&target).filter(|_| target.is_file()));
        let is_inside = target.starts_with(&places.workspace);
        let folders = || {
            let folders = target.ancestors().filter(|folder| folder.is_dir());
            folders.take_while(|folder| match is_inside {
                true => folder.starts_with(&places.workspace),
                false => !places.home.starts_with(folder),
            })
        };
        let languages = || {
            Language::ALL
                .into_iter()
                .filter(|one| language.is_none_or(|known| known == *one))
        };
        let has_manifest = |folder: &&Path| {
            languages()
                .flat_map(|it| it.manifests().split(' '))
                .any(|name| folder.join(name).exists())
        };
        let has_tests = |folder: &&Path| TEST_FOLDERS.iter().any(|name| folder.join(name).is_dir());
        let root = (folders().find(has_manifest))
            .or_else(|| folders().find(has_tests))
            .or_else(|| folders().next())
            .unwrap_or(&places.workspace)
            .to_owned();
        Ok(Self {
            root,
            target,
            selector,
            language,
            places,
        })
    }

    /// Whether this language is in question.
    pub fn may_be(&self, language: Language) -> bool {
        self.language.is_none_or(|known| known == language)
    }

    /// The target as an argument, unless it is the whole project.
    pub fn part(&self) -> Option<String> {
        let inside = self.target.strip_prefix(&self.root).unwrap_or(&self.target);
        (self.target != self.root).then(|| argument(inside))
    }

    /// `names` has spaces between them.
    pub fn has_any(&self, names: &str) -> bool {
        names.split(' ').any(|name| self.root.join(name).exists())
    }

    /// The start of a file, and nothing of a missing one or a pipe.
    pub fn text(&self, name: impl AsRef<Path>) -> String {
        let (path, mut bytes) = (self.root.join(name), Vec::new());
        if let Some(Ok(file)) = path.is_file().then(|| File::open(&path)) {
            let _ = file.take(1 << 20).read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).into()
    }

    pub fn mentions(&self, names: &str, word: &str) -> bool {
        names.split(' ').any(|name| self.text(name).contains(word))
    }

    /// Enough of the target's files to tell what kind of project it is.
    pub fn some_files(&self) -> Vec<PathBuf> {
        let mut walk = ignore::WalkBuilder::new(&self.target);
        let installed = ["node_modules", "vendor", "venv", "target"];
        walk.require_git(false)
            .max_depth(Some(6))
            .filter_entry(move |entry| !installed.iter().any(|name| entry.file_name() == *name));
        walk.build()
            .flatten()
            .take(20_000)
            .map(ignore::DirEntry::into_path)
            .collect()
    }

    /// A path as a program printed it, as the file tools take it.
    pub fn shown(&self, printed: &str) -> String {
        // Cargo names files from the top of its workspace.
        let mut places = self.root.ancestors().map(|folder| folder.join(printed));
        let path = places
            .find(|path| path.exists())
            .unwrap_or_else(|| self.root.join(printed));
        self.places.short(&path.components().collect::<PathBuf>())
    }

    /// Whether a printed path is the project's own code, and not a library's.
    pub fn owns(&self, printed: &str) -> bool {
        let installed = [
            "site-packages",
            "node_modules",
            "vendor/bundle",
            "../",
            "<",
            "node:",
        ];
        let path = self.root.join(printed);
        path.starts_with(&self.root) && !installed.iter().any(|part| printed.contains(part))
    }

    /// Bundler, with the gems that the sandbox could only install into the project.
    pub fn bundler(&self, installs_here: bool) -> Line {
        let global = self.places.home.join(".bundle/config");
        let is_set = [self.text(".bundle/config"), self.text(global)]
            .iter()
            .any(|config| config.contains("BUNDLE_PATH"));
        match !is_set && (installs_here || self.has_any("vendor/bundle/ruby")) {
            true => Line::new("bundle").variable("BUNDLE_PATH", "vendor/bundle"),
            false => Line::new("bundle"),
        }
    }

    /// Through Bundler if the project's Gemfile has `gem`.
    pub fn ruby(&self, program: &str, gem: &str) -> Line {
        match self.mentions("Gemfile Gemfile.lock gems.rb gems.locked", gem) {
            true => self.bundler(false).args(["exec", program]),
            false => Line::new(program),
        }
    }

    /// From the nearest virtual environment or `node_modules` that has it.
    pub fn own_program(&self, name: &str) -> Option<PathBuf> {
        let folders = [
            ".venv/bin",
            "venv/bin",
            ".venv/Scripts",
            "venv/Scripts",
            "node_modules/.bin",
        ];
        let above = self
            .root
            .ancestors()
            .take_while(|above| *above == self.root || above.starts_with(&self.places.workspace));
        let mut candidates =
            above.flat_map(|above| folders.map(|folder| above.join(folder).join(name)));
        candidates.find_map(|path| find_program(path).ok())
    }

    pub fn program(&self, name: &str) -> Line {
        Line::new(self.own_program(name).unwrap_or(name.into()))
    }
}
