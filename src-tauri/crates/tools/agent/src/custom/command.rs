//! A tool that is one program. It runs as `exec` would: in the sandbox, asked about, and with undo.

use deskhand_commands::{Mode, Needs, Request, What};
use deskhand_protocol::ToolInfo;
use deskhand_tool::prelude::*;

use super::{
    CustomTools,
    definition::{Face, Input, Table},
    template::words,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CommandDefinition {
    program: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    env: Table,
    timeout: Option<f64>,
    #[serde(default)]
    network: bool,
    #[serde(default)]
    read: Vec<String>,
    #[serde(default)]
    write: Vec<String>,
    #[serde(default)]
    full_rights: bool,
}

impl CommandDefinition {
    pub fn check(&self, face: &Face) -> Result<(), String> {
        if face.template(&self.program).has_parameter() {
            return Err("`program` cannot hold a parameter.".into());
        }
        if self
            .args
            .iter()
            .chain([&self.program])
            .any(|arg| face.template(arg).has_secret())
        {
            return Err(
                "every program can see a command's arguments, so put the secret in `env`.".into(),
            );
        }
        Ok(())
    }
}

pub(super) struct CommandTool {
    pub face: Face,
    pub command: CommandDefinition,
    pub tools: CustomTools,
}

pub(super) struct Plan {
    command: deskhand_commands::Plan,
    input: Input,
    /// With the names of their secrets.
    variables: Vec<String>,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        match self.variables.is_empty() {
            true => self.command.describe(),
            false => self
                .command
                .describe()
                .text("Variables", self.variables.join("\n")),
        }
    }
}

impl CommandTool {
    /// A list becomes several arguments, and an argument whose parameter is absent is left out.
    fn arguments(&self, input: &Input) -> Result<Vec<String>, ToolError> {
        let (mut all, mut options_ended) = (Vec::new(), false);
        for text in &self.command.args {
            let template = self.face.template(text);
            let filled: Vec<String> = match template.whole().and_then(|name| input.get(name)) {
                Some(Value::Array(items)) => items.iter().map(words).collect(),
                _ => template.filled(input, |text| text).into_iter().collect(),
            };
            let is_option = |arg: &&String| arg.starts_with('-') && arg.parse::<f64>().is_err();
            if let Some(arg) = filled
                .iter()
                .find(is_option)
                .filter(|_| !text.starts_with('-') && !options_ended)
            {
                return Err(ToolError::invalid(format!(
                    "{arg} would be taken for an option. Give a value that does not start with -."
                )));
            }
            options_ended |= text == "--";
            all.extend(filled);
        }
        Ok(all)
    }
}

impl Tool for CommandTool {
    const NAME: &'static str = "";
    const GROUP: Group = Group::Custom;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Wrench;
    type Args = Input;
    type Plan = Plan;

    fn adjust(&self, info: &mut ToolInfo) {
        self.face.show(info);
    }

    async fn plan(&self, arguments: Input, cx: &PlanCx) -> Result<Plan, ToolError> {
        let (input, own) = (self.face.checked(arguments)?, &self.command);
        let request = Request {
            what: What::program(own.program.clone(), self.arguments(&input)?),
            mode: Mode::waiting(own.timeout)?,
            needs: Needs {
                network: own.network,
                read: own.read.clone(),
                write: own.write.clone(),
                full_rights: own.full_rights,
                ..Needs::default()
            },
        };
        let shown = |(name, text): (&String, &String)| {
            Some(format!(
                "{name}={}",
                self.face.template(text).filled(&input, |text| text)?
            ))
        };
        Ok(Plan {
            command: deskhand_commands::Plan::new(&self.tools.commands, request, cx).await?,
            variables: own.env.iter().filter_map(shown).collect(),
            input,
        })
    }

    async fn run(&self, plan: Approved<Plan>, cx: &RunCx) -> Result<Output, ToolError> {
        let Plan {
            mut command, input, ..
        } = plan.into_plan();
        let mut used = Vec::new();
        for (name, text) in &self.command.env {
            let filling = self.face.template(text).with_secrets(
                &input,
                self.tools.secrets.as_ref(),
                &mut used,
            );
            if let Some(value) = cx.unless_stopped(filling).await?? {
                command.set_unshown(name.clone(), value);
            }
        }
        used.iter().for_each(|secret| cx.hide(secret));
        command.run(cx).await
    }
}
