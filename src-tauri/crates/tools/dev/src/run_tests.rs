use std::path::{Path, PathBuf};

use deskhand_commands::{Commands, Mode, command_args, python};
use deskhand_process::find_program;
use deskhand_tool::{blocking, prelude::*};

use crate::{
    findings::Report,
    project::{self, Language, Line, Planned, Project},
    suites::{self, Counts},
};

/// Loads the test files among its arguments, and those in the folders among them.
const MINITEST: &str = r#"ARGV.shift(ARGV.size).flat_map { |path| File.file?(path) ? path : Dir.glob("**/{*_test,test_*}.rb", base: path).sort.map { |file| File.join(path, file) } }.each { |file| require File.expand_path(file) }"#;

pub(crate) struct RunTests(pub Commands);

command_args! {
    /// Run a project's tests in the sandbox. Returns counts, and each failure with its line.
    #[kinds(path = Path, timeout = Setting, framework = Plain)]
    struct Args {
        /// A project, a folder or a file. One test: file:12 (RSpec) or file::name (pytest).
        path: Option<String>,
        /// Default: detected.
        framework: Option<Framework>,
        /// Seconds; 120 by default.
        timeout: Option<f64>,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Framework {
    Rspec,
    Minitest,
    Pytest,
    Unittest,
    Cargo,
    Npm,
}

impl Tool for RunTests {
    const NAME: &'static str = "run_tests";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Terminal;
    type Args = Args;
    /// The framework that runs, then any others that were found.
    type Plan = Planned<(Framework, Vec<Framework>)>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let (how, named) = ((Mode::waiting(args.timeout)?, args.needs()), args.framework);
        let place = (args.path, named.map(Framework::language));
        project::plan(&self.0, place, how, cx, move |project| {
            let mut found = named.map_or_else(|| detect(project), |named| vec![named]).into_iter();
            let framework = found.next().ok_or_else(|| {
                ToolError::not_found(format!(
                    "No RSpec, Minitest, pytest, unittest, cargo or npm tests were found in {}. Give the project's `path` or a `framework`, or use `shell`.",
                    project.target.display()
                ))
            })?;
            Ok(((framework, found.collect()), framework.line(project)?))
        })
        .await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Planned {
            command,
            project,
            kind: (framework, others),
        } = plan.into_plan();
        let (mut output, printed) = command.run_and_read(cx).await?;
        for other in others {
            output.text += &format!(
                "\n[There are also {} tests. Name that `framework` to run them.]",
                other.name()
            );
        }
        blocking(move || {
            let (counts, findings) = suites::read(framework, &printed, &project);
            let is_clean = counts.is_none_or(|it| it.failed + it.errors == 0 && it.total() > 0);
            let verdict = counts.map(|counts| match counts.words() {
                words if is_clean && output.failed => format!("{words}, but the command failed"),
                words => words,
            });
            let mut data = json!(counts.unwrap_or_default());
            data["total"] = json!(counts.as_ref().map(Counts::total));
            data["success"] = (is_clean && !output.failed).into();
            data["framework"] = json!(framework);
            let runner = framework.name();
            Ok(Report {
                runner,
                verdict,
                findings,
                data,
            }
            .ahead_of(output, &project))
        })
        .await
    }
}

fn detect(project: &Project) -> Vec<Framework> {
    let files = project.some_files();
    let named = |start: &str, end: &str| -> Vec<&PathBuf> {
        let name = |file: &Path| {
            file.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        files
            .iter()
            .filter(|file| name(file).starts_with(start) && name(file).ends_with(end))
            .collect()
    };
    let python = [named("test", ".py"), named("", "_test.py")].concat();
    let wants_pytest = project.has_any("pytest.ini conftest.py tests/conftest.py")
        || project.mentions("pyproject.toml setup.cfg tox.ini requirements.txt requirements-dev.txt", "pytest")
        // unittest would pass over a plain function, and report success.
        || python.iter().take(200).map(|file| project.text(file)).any(|text| text.contains("pytest") || text.contains("\ndef test") || text.starts_with("def test") || text.contains("class Test") && !text.contains("TestCase"));
    let npm = serde_json::from_str::<serde_json::Value>(
        project.text("package.json").trim_start_matches('\u{FEFF}'),
    )
    .unwrap_or_default();
    let found = [
        (Framework::Cargo, project.has_any("Cargo.toml")),
        (Framework::Rspec, !named("", "_spec.rb").is_empty()),
        (
            Framework::Minitest,
            !named("", "_test.rb").is_empty() || !named("test_", ".rb").is_empty(),
        ),
        (Framework::Pytest, !python.is_empty() && wants_pytest),
        (Framework::Unittest, !python.is_empty() && !wants_pytest),
        (
            Framework::Npm,
            npm["scripts"]["test"]
                .as_str()
                .is_some_and(|it| !it.contains("no test specified")),
        ),
    ];
    let found = found
        .into_iter()
        .filter(|(framework, is_there)| *is_there && project.may_be(framework.language()));
    found.map(|(framework, _)| framework).collect()
}

impl Framework {
    fn name(self) -> &'static str {
        match self {
            Self::Rspec => "RSpec",
            Self::Minitest => "Minitest",
            Self::Pytest => "pytest",
            Self::Unittest => "unittest",
            Self::Cargo => "cargo test",
            Self::Npm => "npm test",
        }
    }

    fn language(self) -> Language {
        match self {
            Self::Rspec | Self::Minitest => Language::Ruby,
            Self::Pytest | Self::Unittest => Language::Python,
            Self::Cargo => Language::Rust,
            Self::Npm => Language::JavaScript,
        }
    }

    fn line(self, project: &Project) -> Result<Line, ToolError> {
        let part = project.part().map(|part| part + &project.selector);
        let is_rails = self == Self::Minitest && project.has_any("bin/rails");
        if !project.selector.is_empty() && !is_rails && !matches!(self, Self::Rspec | Self::Pytest)
        {
            return Err(ToolError::invalid(format!(
                "For {}, `path` is a file or a folder. Leave out “{}”.",
                self.name(),
                project.selector
            )));
        }
        let test_folder = ["test", "tests"]
            .into_iter()
            .find(|name| project.root.join(name).is_dir());
        let interpreter = || {
            project
                .own_program("python")
                .map_or_else(|| python(&project.root), Ok)
                .map_err(|error| ToolError::unavailable(error.to_string()))
        };
        let line = match self {
            Self::Rspec => project
                .ruby("rspec", "rspec")
                .args(["--no-color"])
                .args(part),
            Self::Minitest if is_rails => Line::new("bin/rails").args(["test"]).args(part),
            Self::Minitest => (project
                .ruby("ruby", "minitest")
                .args(["-Ilib", "-Itest", "-e", MINITEST]))
            .args([part.unwrap_or(test_folder.unwrap_or(".").into())]),
            Self::Pytest => match project.own_program("python").is_none()
                && find_program("pytest").is_ok()
            {
                // As `python -m` does.
                true => Line::new("pytest").variable("PYTHONPATH", project.root.to_string_lossy()),
                false => Line::new(interpreter()?).args(["-m", "pytest"]),
            }
            .args(["--tb=short", "-p", "no:cacheprovider"])
            .args(part),
            Self::Unittest => {
                let line = Line::new(interpreter()?).args(["-m", "unittest"]);
                match part.or(test_folder.map(String::from)) {
                    Some(file) if project.target.is_file() => line.args([file]),
                    Some(package) if project.root.join(&package).join("__init__.py").exists() => {
                        line.args(["discover", "-t", ".", "-s", &package])
                    }
                    Some(folder) => line.args(["discover", "-s", &folder]),
                    None => line.args(["discover"]),
                }
            }
            Self::Cargo => {
                let own = part.as_deref().and_then(|part| part.strip_prefix("tests/"));
                let own = own.and_then(|name| name.split(['/', '.']).next());
                Line::new("cargo")
                    .args(["test", "--no-fail-fast"])
                    .args(own.map(|name| format!("--test={name}")))
            }
            // Without CI, several runners wait for changes and never end.
            Self::Npm => Line::new("npm")
                .variable("CI", "true")
                .args(["test"])
                .args(part.into_iter().flat_map(|part| ["--".into(), part])),
        };
        // A cached module outlives an edit of the same size within the same second.
        Ok(match self.language() {
            Language::Python => line.variable("PYTHONDONTWRITEBYTECODE", "1"),
            _ => line,
        })
    }
}
