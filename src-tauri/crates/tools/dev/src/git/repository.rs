//! Finding the repository, and reading it without running anything that it configures.

use std::path::{Path, PathBuf};

use deskhand_commands::{Commands, Looker, Seen};
use deskhand_tool::{Effect, Places, PlanCx, Sieve, ToolError};

use super::{Action, Args};

/// Each of these could otherwise start a program, write, or change the form of the output.
const SETTINGS: &str = "core.fsmonitor=false core.hooksPath=/dev/null core.quotePath=false color.ui=false \
    diff.autoRefreshIndex=false diff.relative=false diff.submodule=short status.submoduleSummary=false \
    submodule.recurse=false log.showSignature=false safe.bareRepository=explicit gc.auto=0 maintenance.auto=false";

/// A partial clone would fetch what it lacks, through a program of its choice.
const VARIABLES: [(&str, &str); 3] = [
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

/// For whatever prints a diff. A submodule's own settings are not known, so it is not entered.
pub(super) const PLAIN_DIFF: [&str; 6] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-submodules=dirty",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];

pub(super) struct Repository {
    pub top: PathBuf,
    /// Where git runs: the workspace, if that is in this repository.
    pub folder: PathBuf,
    /// The file or folder that the call is about.
    pub scope: PathBuf,
    /// Inside the scope.
    pub paths: Vec<PathBuf>,
    /// The call asks for the scope's content at a commit.
    pub shows_a_file: bool,
    pub sieve: Sieve,
    pub places: Places,
    pub git: Looker,
}

/// A repository whose filters are known, and turned off.
pub(super) struct Disarmed<'a> {
    repository: &'a Repository,
    options: Vec<String>,
}

/// One line of `git status`.
#[derive(serde::Serialize)]
pub(super) struct Entry {
    /// The index's letter, then the working tree's.
    pub status: String,
    /// From the top.
    #[serde(skip)]
    pub name: String,
    pub path: String,
    pub from: Option<String>,
}

fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| above.join(".git").exists())
}

impl Repository {
    pub async fn find(
        commands: &Commands,
        args: &Args,
        file_in_ref: Option<String>,
        cx: &PlanCx,
    ) -> Result<Self, ToolError> {
        let places = cx.places().clone();
        let mut scope = places.resolve(args.path.as_deref().unwrap_or("."))?;
        cx.permissions()
            .heed_denials(&Effect::Read(scope.clone()))?;
        let top = top_of(&scope).map(PathBuf::from).ok_or_else(|| {
            ToolError::not_found(format!("{} is not in a git repository. Give the repository's `path`, or run `git init` with `shell`.", scope.display()))
        })?;
        let start = scope
            .ancestors()
            .find(|above| above.is_dir())
            .unwrap_or(&top)
            .to_owned();
        let entry =
            |from: &Path, path: &str| places.resolve_entry(&from.join(path).to_string_lossy());
        let mut paths = Vec::new();
        for path in &args.paths {
            // A path from an earlier result starts at the workspace, and one of git's own at the folder.
            let usual = places.resolve_entry(path)?;
            paths.push(if usual.starts_with(&scope) {
                usual
            } else {
                entry(&start, path)?
            });
        }
        if let Some(outside) = paths.iter().find(|path| !path.starts_with(&scope)) {
            return Err(ToolError::invalid(format!(
                "{} is outside {}. Give a `path` that holds it.",
                outside.display(),
                scope.display()
            )));
        }
        let folder =
            if top_of(&places.workspace) == Some(&top) && scope.starts_with(&places.workspace) {
                places.workspace.clone()
            } else {
                start
            };
        match (&file_in_ref, paths.as_slice()) {
            (Some(file), _) if file.starts_with("./") || file.starts_with("../") => {
                scope = entry(&folder, file)?
            }
            (Some(file), _) => scope = entry(&top, file)?,
            (None, [file]) if args.action == Action::Blame => scope.clone_from(file),
            _ => {}
        }
        if !scope.starts_with(&top) {
            return Err(ToolError::invalid(format!(
                "{} is outside the repository. Name a file in it.",
                scope.display()
            )));
        }
        let mut git = commands.looker("git", &folder, cx).await?;
        git.variables
            .extend(VARIABLES.map(|(name, value)| (name.into(), value.into())));
        // Its settings could name any folder as the working tree.
        git.variables
            .push(("GIT_WORK_TREE".into(), top.clone().into()));
        Ok(Self {
            sieve: Sieve::new(&scope, &places, &cx.permissions())?,
            shows_a_file: file_in_ref.is_some(),
            top,
            folder,
            scope,
            paths,
            places,
            git,
        })
    }

    /// As git names it.
    pub fn name(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.top).unwrap_or(path).iter();
        parts
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// As the file tools take it.
    pub fn shown(&self, name: &str) -> String {
        self.places.short(&self.top.join(name)) + if name.ends_with('/') { "/" } else { "" }
    }

    /// `--`, and what keeps a command within the scope. Only `paths` may hold wildcards.
    pub fn pathspecs(&self) -> Vec<String> {
        let specs = match self.paths.is_empty() {
            true if self.scope == self.top => Vec::new(),
            true => vec![format!(":(top,literal){}", self.name(&self.scope))],
            false => self
                .paths
                .iter()
                .map(|path| format!(":(top){}", self.name(path)))
                .collect(),
        };
        [vec!["--".into()], specs].concat()
    }

    /// Whether this file's content is kept from the model.
    pub fn hides(&self, name: &str) -> bool {
        let path = self.top.join(name);
        let bytes = path.metadata().map_or(0, |found| found.len());
        !path.starts_with(&self.scope)
            || self.sieve.hides(&path)
            || self.places.restrictions.reading(&path, bytes).is_err()
    }

    pub async fn disarmed(&self) -> Result<Disarmed<'_>, ToolError> {
        let listed = succeeded(
            self.git
                .run(["config", "--list", "--name-only", "-z"])
                .await?,
        )?;
        let keys = listed.stdout.split(|byte| *byte == 0);
        let mut settings: Vec<String> = SETTINGS.split(' ').map(String::from).collect();
        for key in keys.filter(|key| key.starts_with(b"filter.")) {
            let key = str::from_utf8(key)
                .ok()
                .filter(|key| !key.contains('=') && !listed.is_cut);
            let key = key.ok_or_else(|| {
                ToolError::denied(
                    "Denied. The repository has a filter that cannot be turned off. Use `shell`.",
                )
            })?;
            settings.push(format!(
                "{key}={}",
                if key.ends_with(".required") {
                    "false"
                } else {
                    ""
                }
            ));
        }
        let options = settings
            .into_iter()
            .flat_map(|setting| ["-c".into(), setting]);
        let options = ["--no-pager".into()].into_iter().chain(options).collect();
        Ok(Disarmed {
            repository: self,
            options,
        })
    }
}

fn succeeded(seen: Seen) -> Result<Seen, ToolError> {
    match seen.exit_code {
        Some(0) => Ok(seen),
        // git grep found nothing.
        Some(1) if seen.stderr.is_empty() => Ok(seen),
        _ => Err(ToolError::failed(format!("git: {}", seen.stderr))),
    }
}

pub(super) fn words(all: &[&str]) -> Vec<String> {
    all.iter().map(|word| String::from(*word)).collect()
}

impl Disarmed<'_> {
    pub async fn bytes(&self, args: &[String]) -> Result<Seen, ToolError> {
        succeeded(
            self.repository
                .git
                .run(self.options.iter().chain(args))
                .await?,
        )
    }

    pub async fn text(&self, args: &[String]) -> Result<String, ToolError> {
        let seen = self.bytes(args).await?;
        // Each file may have an encoding of its own, so each line that is not UTF-8 is guessed alone.
        let line = |line: &[u8]| match str::from_utf8(line) {
            Ok(line) => line.to_owned(),
            Err(_) => deskhand_fs::text::decoded(line)
                .unwrap_or_else(|| String::from_utf8_lossy(line).into()),
        };
        let text: String = seen
            .stdout
            .split_inclusive(|byte| matches!(byte, b'\n' | 0))
            .map(line)
            .collect();
        Ok(text
            + if seen.is_cut {
                "\n[git printed more than is kept. Narrow the request.]"
            } else {
                ""
            })
    }

    /// The branch, and what has changed.
    pub async fn status(&self, untracked: &str) -> Result<(String, Vec<Entry>), ToolError> {
        let args = words(&[
            "status",
            "--porcelain",
            "-z",
            "--branch",
            "--ignore-submodules=dirty",
            untracked,
        ]);
        let text = self
            .text(&[args, self.repository.pathspecs()].concat())
            .await?;
        let mut fields = text.split_terminator('\0');
        let branch = fields
            .next()
            .unwrap_or_default()
            .trim_start_matches("## ")
            .into();
        let mut entries = Vec::new();
        while let Some((status, name)) = fields.next().and_then(|field| field.split_at_checked(3)) {
            let from = status.contains(['R', 'C']).then(|| fields.next()).flatten();
            entries.push(Entry {
                status: status.chars().take(2).collect(),
                name: name.into(),
                path: self.repository.shown(name),
                from: from.map(|name| self.repository.shown(name)),
            });
        }
        Ok((branch, entries))
    }

    /// What `command` prints, without the files that are hidden. Those are named.
    pub async fn patch(
        &self,
        command: &[String],
        style: &[&str],
    ) -> Result<(String, Vec<String>), ToolError> {
        let (repository, specs) = (self.repository, self.repository.pathspecs());
        let command = [command, &words(&PLAIN_DIFF)].concat();
        let only_names = words(&["--name-only", "-z", "--no-renames", "--format="]);
        let listed = self
            .bytes(&[command.clone(), only_names, specs.clone()].concat())
            .await?;
        let names = String::from_utf8_lossy(&listed.stdout);
        let hidden: Vec<&str> = names
            .split_terminator('\0')
            .filter(|name| repository.hides(name))
            .collect();
        let left_out = hidden
            .iter()
            .map(|name| format!(":(top,literal,exclude){name}"))
            .collect();
        let relative = words(&["--relative"][..usize::from(repository.folder != repository.top)]);
        let text = self
            .text(&[command, words(style), relative, specs, left_out].concat())
            .await?;
        Ok((
            text,
            hidden
                .into_iter()
                .map(|name| repository.shown(name))
                .collect(),
        ))
    }
}
