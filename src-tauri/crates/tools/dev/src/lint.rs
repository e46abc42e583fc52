use std::collections::HashSet;

use deskhand_commands::{Commands, Mode, command_args};
use deskhand_tool::{blocking, counted, prelude::*};

use crate::{
    findings::{Finding, Report, sections},
    matches,
    project::{self, Language, Line, Planned, Project},
};

pub(crate) struct Lint(pub Commands);

command_args! {
    /// Run a project's linter in the sandbox. Returns each problem with its line.
    #[kinds(path = Path, timeout = Setting, linter = Plain)]
    struct Args {
        /// A project, a folder or a file.
        path: Option<String>,
        /// Default: detected.
        linter: Option<Linter>,
        /// Apply its safe fixes.
        #[serde(default)]
        autocorrect: bool,
        /// Seconds; 120 by default.
        timeout: Option<f64>,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Linter {
    #[serde(alias = "standardrb")]
    Standard,
    Rubocop,
    Ruff,
    Clippy,
    Eslint,
}

impl Tool for Lint {
    const NAME: &'static str = "lint";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Terminal;
    type Args = Args;
    type Plan = Planned<Linter>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let (how, named, fixes) = (
            (Mode::waiting(args.timeout)?, args.needs()),
            args.linter,
            args.autocorrect,
        );
        let place = (args.path, named.map(Linter::language));
        project::plan(&self.0, place, how, cx, move |project| {
            let linter = named.or_else(|| detect(project)).ok_or_else(|| {
                ToolError::not_found(format!(
                    "No Ruby, Python, Rust or JavaScript was found in {}. Give the project's `path`, or use `shell`.",
                    project.target.display()
                ))
            })?;
            Ok((linter, linter.line(project, fixes)))
        })
        .await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Planned {
            command,
            project,
            kind: linter,
        } = plan.into_plan();
        let (output, printed) = command.run_and_read(cx).await?;
        blocking(move || {
            let (mut findings, corrected) = linter.read(&printed);
            // All but clippy end with 2 when they themselves fail.
            let has_judged = !output.failed || !findings.is_empty() && output.data["exit_code"] != 2;
            if linter == Linter::Clippy && project.part().is_some() {
                // It can only check a whole crate.
                let target = project.places.short(&project.target);
                findings.retain(|finding| std::path::Path::new(&project.shown(&finding.path)).starts_with(&target));
            }
            let files = findings.iter().map(|it| &it.path).collect::<HashSet<_>>().len();
            let mut verdict = match findings.len() {
                0 => "no problems".into(),
                count => format!("{} in {}", counted(count, "problem"), counted(files, "file")),
            };
            let changed = output.data["changed"].as_array().into_iter().flatten();
            let changed = changed.filter(|it| it.as_str().is_some_and(|it| it.starts_with("modified") && Language::of(it.as_ref()).is_some())).count();
            match corrected {
                Some(corrected @ 1..) => verdict += &format!(", {corrected} corrected"),
                None if changed > 0 => verdict += &format!(", {} corrected", counted(changed, "file")),
                _ => {}
            }
            let data = json!({ "linter": linter, "problems": has_judged.then_some(findings.len()), "files": files, "corrected": corrected });
            let (runner, verdict) = (linter.name(), has_judged.then_some(verdict));
            Ok(Report { runner, verdict, findings, data }.ahead_of(output, &project))
        })
        .await
    }
}

/// The one that is configured, else the usual one for the commonest language.
fn detect(project: &Project) -> Option<Linter> {
    let is_standard = project.has_any(".standard.yml")
        || !project.has_any(".rubocop.yml")
            && (project.mentions("Gemfile", "\"standard\"")
                || project.mentions("Gemfile", "'standard'"));
    let of = |language| match language {
        Language::Ruby if is_standard => Linter::Standard,
        Language::Ruby => Linter::Rubocop,
        Language::Python => Linter::Ruff,
        Language::Rust => Linter::Clippy,
        Language::JavaScript => Linter::Eslint,
    };
    let is_configured = |language: &Language| match language {
        Language::Ruby => is_standard || project.has_any(".rubocop.yml"),
        Language::Python => {
            project.has_any("ruff.toml .ruff.toml") || project.mentions("pyproject.toml", "ruff")
        }
        Language::Rust => project.has_any("Cargo.toml"),
        Language::JavaScript => project.mentions("package.json", "eslint"),
    };
    let languages: Vec<Language> = project
        .some_files()
        .iter()
        .filter_map(|file| Language::of(file))
        .collect();
    let present = Language::ALL
        .into_iter()
        .filter(|language| languages.contains(language));
    let files = |language: &Language| languages.iter().filter(|other| *other == language).count();
    present
        .max_by_key(|language| (is_configured(language), files(language)))
        .map(of)
}

impl Linter {
    fn name(self) -> &'static str {
        match self {
            Self::Standard => "Standard",
            Self::Rubocop => "RuboCop",
            Self::Ruff => "ruff",
            Self::Clippy => "clippy",
            Self::Eslint => "ESLint",
        }
    }

    fn language(self) -> Language {
        match self {
            Self::Standard | Self::Rubocop => Language::Ruby,
            Self::Ruff => Language::Python,
            Self::Clippy => Language::Rust,
            Self::Eslint => Language::JavaScript,
        }
    }

    fn line(self, project: &Project, fixes: bool) -> Line {
        let (line, fix): (_, &[&str]) = match self {
            Self::Standard => (
                project
                    .ruby("standardrb", "standard")
                    .args(["--format", "emacs"]),
                &["--fix"],
            ),
            Self::Rubocop => (
                project
                    .ruby("rubocop", "rubocop")
                    .args(["--format", "emacs"]),
                &["-a"],
            ),
            // Its settings may turn fixing on.
            Self::Ruff => (
                (project.program("ruff").args([
                    "check",
                    "--no-cache",
                    "--output-format",
                    "concise",
                ]))
                .args((!fixes).then_some("--no-fix")),
                &["--fix"],
            ),
            Self::Clippy => (
                Line::new("cargo").args(["clippy", "--all-targets", "--message-format", "short"]),
                &["--fix", "--allow-dirty", "--allow-staged", "--allow-no-vcs"],
            ),
            Self::Eslint => (project.program("eslint").args(["--no-color"]), &["--fix"]),
        };
        let target = (self != Self::Clippy).then(|| project.part().unwrap_or(".".into()));
        line.args(fix.iter().copied().filter(|_| fixes))
            .args(target)
    }

    /// The problems that are left, and how many were corrected if it says.
    fn read(self, text: &str) -> (Vec<Finding>, Option<usize>) {
        let finding = |[printed, path, line, column, name, message]: [&str; 6]| Finding {
            column: column.parse().ok(),
            printed: printed.into(),
            ..Finding::new([path, line], name, message)
        };
        let sum = |pattern| {
            matches(pattern, text)
                .iter()
                .filter_map(|[count]| count.parse::<usize>().ok())
                .sum()
        };
        let (mut found, corrected): (Vec<[&str; 6]>, _) = match self {
            Self::Standard | Self::Rubocop => {
                let all = matches::<6>(
                    r"^((.+?):(\d+):(\d+): [A-Z]: (?:\[\w+\] )?(?:([A-Z]\w*/[\w/]+): )?(.*))",
                    text,
                );
                let (corrected, left): (Vec<_>, _) = all
                    .into_iter()
                    .partition(|[line, ..]| line.contains(": [Corrected] "));
                (left, Some(corrected.len()))
            }
            Self::Ruff => (
                matches(
                    r"^((.+?):(?:cell \d+:)?(\d+):(\d+): ([\w-]+):? (?:\[\*\] )?(.*))",
                    text,
                ),
                Some(sum(r"^Found .*\((\d+) fixed")),
            ),
            Self::Clippy => (
                matches(
                    r"^((.+?):(\d+):(\d+): (warning|error)(?:\[\w+\])?: (.*))",
                    text,
                ),
                Some(sum(r"^ +Fixed .* \((\d+) fix")),
            ),
            Self::Eslint => {
                let in_file = |(path, body)| {
                    let lines = matches(
                        r"^( +(\d+):(\d+) +(?:error|warning) +(.*?)(?:  +(\S+))?)$",
                        body,
                    )
                    .into_iter();
                    lines.map(move |[printed, line, column, message, rule]| {
                        [printed, path, line, column, rule, message]
                    })
                };
                (
                    sections(r"^(\S.*)$", text)
                        .into_iter()
                        .flat_map(in_file)
                        .collect(),
                    None,
                )
            }
        };
        // Clippy says the same for a library and for its tests.
        let mut seen = HashSet::new();
        found.retain(|one| seen.insert(*one));
        (found.into_iter().map(finding).collect(), corrected)
    }
}
