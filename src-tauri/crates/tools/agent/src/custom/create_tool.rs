use std::path::PathBuf;

use deskhand_config::{VERSION, read_text, write_text};
use deskhand_script::syntax_fault;
use deskhand_tool::{prelude::*, size, unfenced};
use toml_edit::{DocumentMut, value};

use super::definition::Face;
use crate::limits;

pub(super) struct CreateTool {
    pub folder: PathBuf,
    /// The names of Deskhand's own tools and groups.
    pub taken: Vec<String>,
}

/// Save a script as a new tool, for this chat and later ones.
#[derive(Deserialize, JsonSchema, Arguments)]
#[kinds(name = Plain, description = Plain, input_schema = Plain, code = Script)]
pub(super) struct Args {
    name: String,
    /// What the tool does, for a model.
    description: String,
    /// A JSON Schema of its parameters.
    #[schemars(with = "Map<String, Value>")]
    input_schema: Value,
    /// JavaScript as for run_script. The arguments are in `input`; return the result.
    code: String,
}

pub(super) struct Plan {
    args: Args,
    file: PathBuf,
    text: String,
    /// The file as it is, if there is one.
    replacing: Option<String>,
}

impl Describe for Plan {
    fn describe(&self) -> Description {
        let Args {
            name,
            description,
            input_schema,
            code,
        } = &self.args;
        let shown = Description::new(format!("Save this script as the tool {name}"))
            .effect(Effect::AddTool)
            .fact("Every later chat is told", description)
            .fact(
                "Rights",
                "none of its own: each call that it makes is judged like any other",
            )
            .path("File", &self.file)
            .text("Script", code)
            .text("Parameters", format!("{input_schema:#}"));
        self.replacing.iter().fold(shown, |shown, old| {
            shown
                .warning(format!("It replaces your tool {name}."))
                .text("Which is now", old)
        })
    }
}

impl Tool for CreateTool {
    const NAME: &'static str = "create_tool";
    const GROUP: Group = Group::Agent;
    const ROLE: Role = Role::Bookkeeping(Keeps::Tools);
    const ICON: Icon = Icon::Code;
    type Args = Args;
    type Plan = Plan;

    async fn plan(&self, mut args: Args, cx: &PlanCx) -> Result<Plan, ToolError> {
        let face = Face::new(&args.name, &args.description, args.input_schema)
            .map_err(ToolError::invalid)?;
        (args.input_schema, args.code) = (face.schema().clone(), unfenced(&args.code).to_owned());
        let mut taken =
            self.taken
                .iter()
                .map(String::as_str)
                .chain([Self::NAME, "use_tool", "custom"]);
        if taken.any(|name| name.eq_ignore_ascii_case(&args.name)) {
            return Err(ToolError::invalid(format!(
                "{} is one of Deskhand's own names. Choose another.",
                args.name
            )));
        }
        let mut document = DocumentMut::new();
        document["version"] = value(VERSION);
        document["description"] = value(args.description.trim());
        document["input_schema"] = value(format!("{:#}\n", args.input_schema));
        document["script"] = value(format!("{}\n", args.code.trim_end()));
        let text = document.to_string();
        cx.refuse_secrets(&text, "Make it one of the tool's parameters.")?;
        if text.len() as u64 > limits::INSTRUCTION_FILE_BYTES {
            let most = size(limits::INSTRUCTION_FILE_BYTES);
            return Err(ToolError::over_limit(format!(
                "A tool's file holds at most {most}. Shorten the script."
            )));
        }
        if let Some(line) = syntax_fault(&args.code) {
            return Err(ToolError::invalid(format!(
                "The script has a syntax error in line {line}. Mend it."
            )));
        }
        let file = self.folder.join(format!("{}.toml", args.name));
        let replacing = file
            .exists()
            .then(|| read_text(&file).unwrap_or_else(|why| why));
        Ok(Plan {
            args,
            file,
            text,
            replacing,
        })
    }

    async fn run(&self, plan: Approved<Plan>, _: &RunCx) -> Result<Output, ToolError> {
        let Plan {
            args: Args { name, .. },
            file,
            text,
            ..
        } = plan.into_plan();
        write_text(&file, &text).map_err(|error| ToolError::io("write", &file, &error))?;
        let told = format!("Saved. {name} can be called from now on; it is in the group `custom`.");
        Ok(Output::new(format!("Saved the tool {name}"), told).data(json!({ "tools": [name] })))
    }
}
