//! The actions that only read, and so ask nothing.

use deskhand_fs::limits;
use deskhand_protocol::View;
use deskhand_tool::{
    CommandLine, Description, Effect, Output, PlanCx, Rights, ToolError, counted, visible,
};
use serde_json::json;

use super::{
    Action, Args,
    repository::{Disarmed, Repository, words},
};

pub(crate) struct Reading {
    repository: Repository,
    args: Args,
    verb: &'static str,
}

impl Reading {
    pub(super) fn plan(repository: Repository, args: Args, cx: &PlanCx) -> Result<Self, ToolError> {
        let verb = match args.action {
            Action::Blame if repository.scope.is_dir() => {
                return Err(ToolError::invalid("`blame` needs one file as `path`."));
            }
            Action::Grep if args.pattern.is_none() => {
                return Err(ToolError::invalid("`grep` needs `pattern`."));
            }
            Action::Branch if args.create => {
                return Err(ToolError::invalid(
                    "`branch` only lists. Use `checkout` with `create`.",
                ));
            }
            Action::Diff => "diff",
            Action::Log => "log",
            Action::Show => "show",
            Action::Blame => "blame",
            Action::Branch => "branch",
            Action::Grep => "grep",
            _ => "status",
        };
        if args
            .pattern
            .as_ref()
            .is_some_and(|pattern| pattern.contains('\0'))
        {
            return Err(ToolError::invalid(
                "`pattern` holds a NUL character. Remove it.",
            ));
        }
        let line = CommandLine::Program {
            path: repository.git.program.clone(),
            name: Some("git".into()),
            args: words(&[verb]),
        };
        cx.permissions().heed_denials(&Effect::Run {
            line,
            rights: Rights::Sandboxed,
        })?;
        Ok(Self {
            repository,
            args,
            verb,
        })
    }

    pub fn describe(&self) -> Description {
        let Repository {
            scope,
            places,
            sieve,
            ..
        } = &self.repository;
        Description::new(format!("Read git {} of {}", self.verb, places.short(scope)))
            .effect(sieve.effect.clone())
            .path("In", scope)
    }

    pub async fn run(&self) -> Result<Output, ToolError> {
        let git = self.repository.disarmed().await?;
        let mut output = match self.args.action {
            Action::Show if self.repository.shows_a_file => self.file(&git).await,
            Action::Diff | Action::Show => self.changes(&git).await,
            Action::Log => self.log(&git).await,
            Action::Blame => self.blame(&git).await,
            Action::Branch => self.branches(&git).await,
            Action::Grep => self.grep(&git).await,
            _ => self.status(&git).await,
        }?;
        output.summary = format!("Read git {}: {}", self.verb, output.summary);
        Ok(output)
    }

    fn revision(&self) -> Vec<String> {
        self.args.r#ref.iter().cloned().collect()
    }

    /// The ref, with each end of it held to a commit: a file's own hash would show that file, unjudged.
    fn commits(&self) -> Vec<String> {
        let peeled = |name: &str| match name.is_empty() || name.ends_with("^!") {
            true => name.to_owned(),
            false => format!("{name}^{{commit}}"),
        };
        let range = |text: &String| {
            let dots = if text.contains("...") { "..." } else { ".." };
            text.split(dots).map(peeled).collect::<Vec<_>>().join(dots)
        };
        self.args.r#ref.iter().map(range).collect()
    }

    fn count(&self, usual: usize) -> usize {
        self.args
            .count
            .filter(|count| *count > 0)
            .unwrap_or(usual)
            .min(limits::GREP_RESULTS)
    }

    async fn status(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let (branch, entries) = git.status("--untracked-files=normal").await?;
        let mut text = format!("## {branch}");
        for entry in &entries {
            let from = entry
                .from
                .as_ref()
                .map(|from| format!("{from} -> "))
                .unwrap_or_default();
            text += &format!(
                "\n{} {}",
                entry.status,
                visible(&format!("{from}{}", entry.path))
            );
        }
        if entries.is_empty() {
            text += "\nNothing has changed.";
        }
        let name = branch
            .trim_start_matches("No commits yet on ")
            .split("...")
            .next();
        Ok(Output::new(counted(entries.len(), "change"), text)
            .data(json!({ "branch": name, "files": entries })))
    }

    async fn changes(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let (command, style): (_, &[&str]) = match self.args.action {
            Action::Diff => {
                let staged = words(&["--cached"][..usize::from(self.args.staged)]);
                ([words(&["diff"]), staged, self.commits()].concat(), &[])
            }
            _ => {
                let commit = self.commits().pop().unwrap_or("HEAD".into());
                (
                    words(&["show", "--diff-merges=first-parent", &commit]),
                    &["--format=medium", "--date=iso-strict"],
                )
            }
        };
        let (patch, hidden) = git.patch(&command, style).await?;
        let files = patch
            .lines()
            .filter(|line| line.starts_with("diff --"))
            .count();
        let mut output = Output::new(counted(files, "file"), patch.trim_end_matches('\n'))
            .data(json!({ "diff": patch, "files": files }));
        match self.args.action {
            _ if !patch.is_empty() => output.view = Some(View::Diff { diff: patch }),
            Action::Diff if !self.args.staged && self.args.r#ref.is_none() => {
                output.text = "No unstaged changes. `staged` shows the staged ones, and `status` the new files.".into();
            }
            _ => output.text = "No changes.".into(),
        }
        output.text += &left_out(&hidden);
        Ok(output)
    }

    async fn file(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let name = self.repository.name(&self.repository.scope);
        let object = format!("{}:{name}", self.args.r#ref.as_deref().unwrap_or_default());
        let seen = git
            .bytes(&words(&["show", "--no-textconv", &object]))
            .await?;
        let text = deskhand_fs::text::decoded(&seen.stdout).filter(|_| !seen.is_cut);
        let text = text.ok_or_else(|| {
            ToolError::invalid(format!(
                "{object} is binary or very large. Save it to a file with `shell`."
            ))
        })?;
        Ok(Output::new(object, &text).data(json!({ "content": text })))
    }

    async fn log(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let most = format!("--max-count={}", self.count(20));
        let mut args = words(&[
            "log",
            "--no-patch",
            "-z",
            "--format=%H%n%h%n%aI%n%an%n%D%n%s",
            &most,
        ]);
        args.extend(self.args.all.then(|| "--all".into()));
        args.extend(
            self.args
                .pattern
                .iter()
                .flat_map(|pattern| ["-E".into(), "-i".into(), format!("--grep={pattern}")]),
        );
        let text = match git
            .text(&[args, self.revision(), self.repository.pathspecs()].concat())
            .await
        {
            Err(error) if error.message.contains("does not have any commits") => String::new(),
            text => text?,
        };
        let (mut lines, mut commits) = (Vec::new(), Vec::new());
        for commit in text.split_terminator('\0') {
            if let [hash, short, date, author, names, subject] =
                commit.splitn(6, '\n').collect::<Vec<_>>()[..]
            {
                let names = if names.is_empty() {
                    String::new()
                } else {
                    format!(" ({names})")
                };
                lines.push(format!("{short} {date} {author}{names}: {subject}"));
                commits.push(
                    json!({ "hash": hash, "date": date, "author": author, "subject": subject }),
                );
            }
        }
        let text = if lines.is_empty() {
            "No commits.".into()
        } else {
            lines.join("\n")
        };
        Ok(Output::new(counted(commits.len(), "commit"), text).data(json!({ "commits": commits })))
    }

    async fn blame(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let mut args = words(&["blame", "--no-textconv", "--date=short"]);
        let [start, end] =
            [self.args.start_line, self.args.end_line].map(|line| line.filter(|line| *line > 0));
        if start.or(end).is_some() {
            args.push(format!(
                "-L{},{}",
                start.unwrap_or(1),
                end.map(|end| end.to_string()).unwrap_or_default()
            ));
        }
        let file = words(&["--", &self.repository.scope.to_string_lossy()]);
        let text = git.text(&[args, self.revision(), file].concat()).await?;
        Ok(Output::new(
            counted(text.lines().count(), "line"),
            text.trim_end_matches('\n'),
        ))
    }

    async fn branches(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let format = "--format=%(HEAD)%00%(refname:short)%00%(objectname:short)%00%(upstream:short) %(upstream:track)%00%(subject)";
        let mut args = words(&["branch", "--list", "--no-column", "--sort=refname", format]);
        args.extend(self.args.all.then(|| "--all".into()));
        let (mut lines, mut branches) = (Vec::new(), Vec::new());
        for line in git.text(&args).await?.lines() {
            if let [mark, name, commit, upstream, subject] =
                line.split('\0').collect::<Vec<_>>()[..]
            {
                let upstream = Some(upstream.trim()).filter(|upstream| !upstream.is_empty());
                lines.push(format!(
                    "{mark} {name} {commit}{}: {subject}",
                    upstream.map(|it| format!(" ({it})")).unwrap_or_default()
                ));
                branches.push(json!({ "name": name, "current": mark == "*", "commit": commit, "upstream": upstream }));
            }
        }
        let text = if lines.is_empty() {
            "No branch has a commit yet.".into()
        } else {
            lines.join("\n")
        };
        Ok(Output::new(format!("{} listed", branches.len()), text)
            .data(json!({ "branches": branches })))
    }

    async fn grep(&self, git: &Disarmed<'_>) -> Result<Output, ToolError> {
        let pattern = self.args.pattern.as_deref().unwrap_or_default();
        let args = words(&[
            "grep",
            "-nIzE",
            "--full-name",
            "--no-color",
            "--no-column",
            "--no-textconv",
            "--no-recurse-submodules",
            "-e",
            pattern,
        ]);
        let commit = self.commits();
        let prefix = commit
            .first()
            .map(|commit| format!("{commit}:"))
            .unwrap_or_default();
        let text = git
            .text(&[args, commit, self.repository.pathspecs()].concat())
            .await?;
        let (mut found, mut hidden, mut rest) = (Vec::new(), Vec::new(), text.as_str());
        while let [name, number, after] = rest.splitn(3, '\0').collect::<Vec<_>>()[..] {
            let (line, after) = after.split_once('\n').unwrap_or((after, ""));
            let name = name.strip_prefix(&prefix).unwrap_or(name);
            match self.repository.hides(name) {
                true => hidden.push(self.repository.shown(name)),
                false => found.push((
                    self.repository.shown(name),
                    number,
                    line[..line.floor_char_boundary(400)].trim_end(),
                )),
            }
            rest = after;
        }
        hidden.dedup();
        let total = found.len();
        found.truncate(self.count(50));
        let lines: Vec<String> = found
            .iter()
            .map(|(path, number, line)| format!("{path}:{number}:{line}"))
            .collect();
        let mut text = if total == 0 {
            "No match.".into()
        } else {
            lines.join("\n")
        };
        if total > found.len() {
            text += &format!(
                "\n[The first {} of {total} lines. Narrow the search, or raise `count`.]",
                found.len()
            );
        }
        let matches = found.iter().map(|(path, number, line)| json!({ "path": path, "line": number.parse::<u64>().ok(), "text": line }));
        let data = json!({ "matches": matches.collect::<Vec<_>>(), "total_lines": total });
        Ok(Output::new(counted(total, "line"), text + &left_out(&hidden)).data(data))
    }
}

fn left_out(hidden: &[String]) -> String {
    match hidden {
        [] => String::new(),
        _ => format!(
            "\n[Left out, as protected or restricted: {}]",
            deskhand_tool::shortened(&hidden.join(", "), 300)
        ),
    }
}
