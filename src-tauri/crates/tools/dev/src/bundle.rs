use deskhand_commands::{Commands, Mode, command_args, limits};
use deskhand_tool::{blocking, counted, prelude::*};

use crate::{
    findings::{Finding, Report},
    gem::checked_name,
    matches,
    project::{self, Language, Planned, Project},
};

pub(crate) struct Bundle(pub Commands);

command_args! {
    /// Run Bundler in the sandbox. All but `check` get the network.
    #[kinds(gem = Plain, path = Path, timeout = Setting, action = Setting)]
    struct Args {
        action: Action,
        /// For add, and to narrow update, outdated or lock.
        gem: Option<String>,
        /// The project.
        path: Option<String>,
        /// Seconds; 600 by default.
        timeout: Option<f64>,
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Install,
    Update,
    Outdated,
    Check,
    Lock,
    Add,
}

impl Tool for Bundle {
    const NAME: &'static str = "bundle";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Terminal;
    type Args = Args;
    type Plan = Planned<Action>;

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Self::Plan, ToolError> {
        let (action, mut needs) = (args.action, args.needs());
        let gem = args
            .gem
            .as_deref()
            .filter(|gem| !gem.is_empty())
            .map(checked_name)
            .transpose()?;
        let words: Vec<String> = match (action, gem) {
            (Action::Install, None) => vec!["install"],
            (Action::Check, None) => vec!["check"],
            (Action::Update, gem) => vec!["update", gem.unwrap_or("--all")],
            (Action::Outdated, gem) => ["outdated", "--parseable"].into_iter().chain(gem).collect(),
            (Action::Lock, None) => vec!["lock"],
            (Action::Lock, Some(gem)) => vec!["lock", "--update", gem],
            (Action::Add, Some(gem)) => vec!["add", gem],
            (Action::Add, None) => return Err(ToolError::invalid("`add` needs `gem`.")),
            (Action::Install | Action::Check, Some(_)) => {
                return Err(ToolError::invalid(
                    "That action is for the whole Gemfile. Leave out `gem`, or use `add`.",
                ));
            }
        }
        .into_iter()
        .map(String::from)
        .collect();
        needs.network |= action != Action::Check;
        // The system's gem folder cannot be written from the sandbox.
        let installs_here = matches!(action, Action::Install | Action::Update | Action::Add)
            && !needs.full_rights
            && self.0.sandbox().await.is_ok();
        let longest = limits::LONGEST_COMMAND_TIMEOUT.as_secs_f64();
        let mode = Mode::waiting(args.timeout.filter(|it| *it != 0.0).or(Some(longest)))?;
        project::plan(
            &self.0,
            (args.path, Some(Language::Ruby)),
            (mode, needs),
            cx,
            move |project| match project.has_any("Gemfile gems.rb") {
                true => Ok((action, project.bundler(installs_here).args(words))),
                false => Err(ToolError::not_found(format!(
                    "{} has no Gemfile. Give the project's `path`, or write one.",
                    project.root.display()
                ))),
            },
        )
        .await
    }

    async fn run(&self, plan: Approved<Self::Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Planned {
            command,
            project,
            kind,
        } = plan.into_plan();
        let (mut output, printed) = command.run_and_read(cx).await?;
        blocking(move || {
            if printed.contains("installed into `./vendor/bundle`") && !project.has_any(".bundle/config") {
                output.text += "\n[run_tests and lint find these gems. Elsewhere, set BUNDLE_PATH=vendor/bundle.]";
            }
            Ok(report(kind, &printed, !output.failed, &project).ahead_of(output, &project))
        })
        .await
    }
}

fn report(action: Action, text: &str, succeeded: bool, project: &Project) -> Report {
    let manifest = if project.has_any("Gemfile") {
        ["Gemfile", "Gemfile.lock"]
    } else {
        ["gems.rb", "gems.locked"]
    };
    let files = manifest.map(|name| (name, project.text(name)));
    let about = |gem: &str, message: &str| {
        let forms = [
            format!("gem \"{gem}\""),
            format!("gem '{gem}'"),
            format!("{gem} ("),
        ];
        let place = files.iter().find_map(|(name, text)| {
            let at = text
                .lines()
                .position(|line| forms.iter().any(|form| line.trim_start().starts_with(form)))?;
            Some((*name, (at + 1).to_string()))
        });
        let (path, line) = place.unwrap_or((manifest[0], String::new()));
        Finding::new([path, &line], gem, message)
    };
    let outdated = matches(r"^((\S+) \((newest .*)\))$", text);
    let missing = matches(r"^( \* (\S+) \((.*)\))$", text);
    let unknown = matches(r"(Could not find gem '([^' ]+).*)", text);
    let broken = matches(
        r"^\[!\] (There was an error .*)[\s\S]*?^ #  from (.*):(\d+)",
        text,
    );
    let mut findings = Vec::new();
    for (found, prefix) in [(&outdated, ""), (&missing, "missing ")] {
        findings.extend(found.iter().map(|[printed, gem, versions]| Finding {
            printed: (*printed).into(),
            ..about(gem, &format!("{prefix}{versions}"))
        }));
    }
    findings.extend(unknown.iter().map(|[message, gem]| about(gem, message)));
    findings.extend(
        broken
            .iter()
            .map(|[message, path, line]| Finding::new([path, line], "", message)),
    );

    let installed = matches::<1>(r"^Installing (\S+ \S+)", text);
    let lacking = missing.len() + unknown.len();
    let verdict = match action {
        Action::Outdated if succeeded || !outdated.is_empty() => {
            Some(format!("{} outdated", counted(outdated.len(), "gem")))
        }
        Action::Check if succeeded || lacking > 0 => {
            Some(format!("{} missing", counted(lacking, "gem")))
        }
        Action::Check if text.contains("can't satisfy") => Some("gems are missing".into()),
        Action::Lock if succeeded => Some(format!(
            "{} locked",
            counted(matches::<1>(r"^    (\S+) \(", &files[1].1).len(), "gem")
        )),
        _ => succeeded.then(|| format!("{} installed", counted(installed.len(), "gem"))),
    };
    let data = json!({ "success": succeeded, "installed": installed.concat(), "outdated": outdated.len(), "missing": lacking });
    Report {
        runner: "Bundler",
        verdict,
        findings,
        data,
    }
}
