//! A tool's file.

use std::{collections::BTreeMap, path::Path};

use deskhand_config::{PLAIN_NAME, is_plain_name, read_toml};
use deskhand_protocol::ToolInfo;
use deskhand_tool::{SERVER_MARK, prelude::*, without_reason};

use super::{command::CommandDefinition, http::HttpDefinition, template::Template};

pub(super) type Input = Map<String, Value>;
pub(super) type Table = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Definition {
    description: String,
    /// A table, or JSON in a string.
    input_schema: Option<Value>,
    script: Option<String>,
    command: Option<CommandDefinition>,
    http: Option<HttpDefinition>,
}

pub(super) enum Action {
    Script(String),
    Command(CommandDefinition),
    Http(HttpDefinition),
}

/// What the model sees of a tool.
pub(super) struct Face {
    pub name: String,
    description: String,
    schema: Value,
}

impl Definition {
    pub fn read(name: &str, file: &Path) -> Result<(Face, Action), String> {
        let mistake = |why: String| format!("{} has a mistake: {why}", file.display());
        let definition: Self = read_toml(file)?;
        let schema = definition.input_schema.unwrap_or_else(|| json!({}));
        let face = Face::new(name, &definition.description, schema).map_err(mistake)?;
        let action = match (definition.script, definition.command, definition.http) {
            (Some(code), None, None) => Ok(Action::Script(code)),
            (None, Some(command), None) => command.check(&face).map(|()| Action::Command(command)),
            (None, None, Some(http)) => http.check(&face).map(|()| Action::Http(http)),
            _ => Err("give one of `script`, `[command]` and `[http]`.".into()),
        }
        .map_err(mistake)?;
        Ok((face, action))
    }
}

impl Face {
    pub fn new(name: &str, description: &str, schema: Value) -> Result<Self, String> {
        if !is_plain_name(name) || name.contains(SERVER_MARK) {
            return Err(format!(
                "`{name}` cannot be a tool's name. {PLAIN_NAME} {SERVER_MARK} is for MCP tools."
            ));
        }
        if description.trim().is_empty() {
            return Err("`description` is empty. Say what the tool does.".into());
        }
        let schema = match schema {
            Value::String(text) => serde_json::from_str(&text)
                .map_err(|error| format!("`input_schema` is not JSON: {error}."))?,
            schema => schema,
        };
        if !schema.is_object() || schema.get("type").is_some_and(|kind| kind != "object") {
            return Err(
                "`input_schema` must describe an object, whose properties are the parameters."
                    .into(),
            );
        }
        jsonschema::validator_for(&schema)
            .map_err(|error| format!("`input_schema` is not a valid JSON Schema: {error}."))?;
        Ok(Self {
            name: name.to_owned(),
            description: description.trim().to_owned(),
            schema,
        })
    }

    pub fn schema(&self) -> &Value {
        &self.schema
    }

    pub fn template<'a>(&'a self, text: &'a str) -> Template<'a> {
        let schema = &self.schema;
        Template { text, schema }
    }

    pub fn show(&self, info: &mut ToolInfo) {
        info.name.clone_from(&self.name);
        info.description.clone_from(&self.description);
        info.input_schema.clone_from(&self.schema);
    }

    /// The arguments with the schema's defaults, if they fit it.
    pub fn checked(&self, arguments: Input) -> Result<Input, ToolError> {
        let mut input = without_reason(arguments, &self.schema);
        for (name, parameter) in self.schema["properties"].as_object().into_iter().flatten() {
            if let Some(default) = parameter.get("default") {
                input.entry(name).or_insert_with(|| default.clone());
            }
        }
        match jsonschema::validate(&self.schema, &Value::Object(input.clone())) {
            Ok(()) => Ok(input),
            Err(fault) => Err(ToolError::invalid(format!(
                "Bad arguments for {}: {fault}{}. Its schema is {}",
                self.name,
                match fault.instance_path().as_str() {
                    "" => String::new(),
                    place => format!(" at {place}"),
                },
                self.schema
            ))),
        }
    }
}

/// Stands in the list for a file with a mistake, so that the mistake is seen.
pub(super) struct Broken {
    pub name: String,
    pub why: String,
}

pub(super) enum Never {}

impl Describe for Never {
    fn describe(&self) -> Description {
        match *self {}
    }
}

impl Tool for Broken {
    const NAME: &'static str = "";
    const GROUP: Group = Group::Custom;
    const ROLE: Role = Role::Acts;
    const ICON: Icon = Icon::Wrench;
    const ASKS: bool = false;
    type Args = Input;
    type Plan = Never;

    fn adjust(&self, info: &mut ToolInfo) {
        info.name.clone_from(&self.name);
    }

    fn unavailable(&self) -> Option<String> {
        Some(self.why.clone())
    }

    async fn plan(&self, _: Input, _: &PlanCx) -> Result<Never, ToolError> {
        Err(ToolError::unavailable(&self.why))
    }

    async fn run(&self, plan: Approved<Never>, _: &RunCx) -> Result<Output, ToolError> {
        match *plan {}
    }
}
