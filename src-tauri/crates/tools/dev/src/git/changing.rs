//! add, commit and checkout: ordinary sandboxed commands, whose dialog also shows what they touch.

use std::path::{Path, PathBuf};

use deskhand_commands::{Commands, Mode, Plan, Request, git_folder};
use deskhand_tool::{Describe, Description, PlanCx, ToolError, visible};

use super::{
    Action, Args, Work,
    repository::{Repository, words},
};
use crate::project::{Line, argument};

pub(super) async fn plan(
    commands: &Commands,
    repository: &Repository,
    args: &Args,
    cx: &PlanCx,
) -> Result<Work, ToolError> {
    // A folder says where the repository is, but `add` takes it in, and `all` keeps to it.
    let commits_a_part =
        args.action == Action::Commit && args.all && repository.scope != repository.top;
    let takes_folder = args.path.is_some() && (args.action == Action::Add || commits_a_part);
    let named: Vec<&PathBuf> = match repository.paths.is_empty() {
        true if repository.scope.is_dir() && !takes_folder => Vec::new(),
        true => vec![&repository.scope],
        false => repository.paths.iter().collect(),
    };
    let relative = |path: &Path| argument(path.strip_prefix(&repository.folder).unwrap_or(path));
    let mut files: Vec<String> = named.iter().map(|path| relative(path)).collect();
    let (git, mut shown) = (repository.disarmed().await?, Description::default());
    // The preview is for the dialog alone. Where git cannot give one, the command will say why.
    let diff_of = async |against: &[&str], files: &[String]| {
        let command = [
            words(&["diff"]),
            words(&super::repository::PLAIN_DIFF),
            words(against),
            words(&["--"]),
            files.to_vec(),
        ];
        git.text(&command.concat()).await.unwrap_or_default()
    };
    let command = match (args.action, &args.r#ref) {
        (Action::Add, _) if files.is_empty() && !args.all => {
            return Err(ToolError::invalid("`add` needs `paths`, or `all`."));
        }
        (Action::Add, _) => {
            if files.is_empty() {
                files.push(".".into());
            }
            let (_, mut entries) = git.status("--untracked-files=all").await?;
            entries.retain(|entry| !entry.status.ends_with(' '));
            let is_named = |name: &str| named.contains(&&repository.top.join(name));
            let is_secret =
                |name: &str| repository.sieve.hides(&repository.top.join(name)) && !is_named(name);
            let (secret, added): (Vec<_>, Vec<_>) =
                entries.iter().partition(|entry| is_secret(&entry.name));
            files.extend(
                secret
                    .iter()
                    .map(|entry| format!(":(top,literal,exclude){}", entry.name)),
            );
            let lines: Vec<String> = added
                .iter()
                .map(|it| visible(&format!("{} {}", it.status, it.path)))
                .collect();
            shown = shown.text(
                "Files",
                if lines.is_empty() {
                    "none".into()
                } else {
                    lines.join("\n")
                },
            );
            words(&["add", "--all"])
        }
        (Action::Commit, _) => {
            let message = args
                .message
                .as_deref()
                .ok_or_else(|| ToolError::invalid("`commit` needs `message`."))?;
            let all = args.all && files.is_empty();
            let diff = diff_of(
                &[if all || !files.is_empty() {
                    "HEAD"
                } else {
                    "--cached"
                }],
                &files,
            )
            .await;
            if !diff.is_empty() {
                shown = shown.diff(diff);
            }
            [
                words(&["commit", "-m", message]),
                words(&["--all"][..usize::from(all)]),
            ]
            .concat()
        }
        (_, Some(branch)) if args.create && files.is_empty() => words(&["checkout", "-b", branch]),
        (_, _) if args.create => {
            return Err(ToolError::invalid(
                "`create` takes the new branch as `ref`, and no files.",
            ));
        }
        (_, None) if files.is_empty() => {
            return Err(ToolError::invalid("`checkout` needs `ref` or `paths`."));
        }
        (_, revision) => {
            let revision: Vec<&str> = revision.iter().map(String::as_str).collect();
            if !files.is_empty() {
                let diff = diff_of(&[&["-R"], &revision[..]].concat(), &files).await;
                shown = shown
                    .warning(
                        "It overwrites these files, and discards what is not committed in them.",
                    )
                    .diff(diff);
            }
            words(&[&["checkout"], &revision[..]].concat())
        }
    };
    // Without the dashes, checkout would take a ref that is also a file's name for the file.
    let dashes = !files.is_empty() || args.action == Action::Checkout && !args.create;
    let line = Line::new("git")
        .args(command)
        .args(dashes.then_some("--"))
        .args(files);

    let mut needs = args.needs();
    let workspace = &repository.places.workspace;
    let outside = [Some(repository.top.clone()), main_tree(&repository.top)]
        .into_iter()
        .flatten();
    needs.write.extend(
        outside
            .filter(|folder| !folder.starts_with(workspace))
            .map(|folder| folder.to_string_lossy().into()),
    );
    let (what, mode) = (line.within(&repository.folder), Mode::waiting(None)?);
    let command = Plan::new(commands, Request { what, mode, needs }, cx).await?;
    let mut description = command.describe();
    description.warnings.append(&mut shown.warnings);
    description.preview.append(&mut shown.preview);
    Ok(Work::Change(command.into(), description.into()))
}

/// The working tree whose `.git` holds the history of a linked worktree or a submodule.
fn main_tree(top: &Path) -> Option<PathBuf> {
    let own = git_folder(&top.join(".git"))?;
    let main = own
        .ancestors()
        .find(|above| above.ends_with(".git"))?
        .parent()?;
    (main != top).then(|| main.into())
}
