use std::{env, path::Path};

use deskhand_commands::{Commands, Mode, Needs, Plan, Request};
use deskhand_process::{find_in, find_program};
use deskhand_tool::{prelude::*, shortened};

use crate::project::Line;

pub(crate) struct DockerComposeRun(pub Commands);

/// Run a command in a new container of a Docker Compose service. Not sandboxed.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(service = Plain, command = Plain, args = CommandWord, path = Path)]
#[kinds(timeout = Setting)]
pub(crate) struct Args {
    service: String,
    /// Default: the service's own.
    command: Option<String>,
    #[serde(default)]
    args: Vec<String>,
    /// The folder with the Compose file.
    path: Option<String>,
    /// Seconds; 120 by default.
    timeout: Option<f64>,
}

impl Tool for DockerComposeRun {
    const NAME: &'static str = "docker_compose_run";
    const GROUP: Group = Group::Dev;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Wrench;
    type Args = Args;
    type Plan = Plan;

    fn unavailable(&self) -> Option<String> {
        // The first look does not wait for the login shell.
        let inherited = env::var_os("PATH").unwrap_or_default();
        let found =
            find_in("docker", &inherited, Path::new("/")).or_else(|_| find_program("docker"));
        found.err().map(|_| {
            "Docker is not installed. Install it with its Compose plugin, then try again.".into()
        })
    }

    async fn plan(&self, args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if args.service.is_empty()
            || args.service.starts_with('-')
            || !args.service.chars().all(is_plain)
        {
            let service = shortened(&args.service, 60);
            return Err(ToolError::invalid(format!(
                "“{service}” is not a service's name. Give one from the Compose file."
            )));
        }
        let command =
            shlex::split(args.command.as_deref().unwrap_or_default()).ok_or_else(|| {
                ToolError::invalid(
                    "`command` has a quote that is not closed. Close it, or use `args`.",
                )
            })?;
        let folder = cx.places().resolve(
            args.path
                .as_deref()
                .filter(|path| !path.is_empty())
                .unwrap_or("."),
        )?;
        if !folder.is_dir() {
            return Err(ToolError::not_found(format!(
                "{} is not a folder. Name the one with the Compose file.",
                folder.display()
            )));
        }
        // Compose reads no option after the service, so none can be slipped in there.
        let line = Line::new("docker").args(["compose", "run", "--rm", "-T", &args.service]);
        let mut line = line.args(command).args(args.args);
        for name in ["DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG"] {
            if let Ok(value) = env::var(name) {
                line = line.variable(name, value);
            }
        }
        let request = Request {
            what: line.within(&folder),
            mode: Mode::waiting(args.timeout)?,
            // Who reaches Docker's engine can mount any folder, so a sandbox would only pretend.
            needs: Needs {
                full_rights: true,
                ..Needs::default()
            },
        };
        Plan::new(&self.0, request, cx).await
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let mut output = plan.into_plan().run(cx).await?;
        let says = |words: &str| output.failed && output.text.contains(words);
        let advice = if !output.data["exit_code"].is_number() {
            "The container may still be running. Check with `docker compose ps`."
        } else if says("Docker daemon") || says("docker API") {
            "Docker's engine is not running, or is not open to this user. Ask the user to start it."
        } else if says("is not a docker command")
            || says("unknown command: docker compose")
            || says("unknown flag: --rm")
        {
            "Docker's Compose plugin is not installed. Ask the user to install it."
        } else {
            return Ok(output);
        };
        output.text += &format!("\n[{advice}]");
        Ok(output)
    }
}
