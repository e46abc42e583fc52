//! From a tool's argument type to the schema that models read, and from their JSON back.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::ToolError;

/// The parameter in which the model gives its reason.
pub(crate) const REASON: &str = "description";
const ABOUT_THE_REASON: &str = "Why, in a few words. Shown to the user.";

/// The tool's description and its input schema.
pub(crate) fn describe<Args: JsonSchema>() -> (String, Value) {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        // Several servers drop `$ref`.
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings
        .with_transform(RecursiveTransform(simplify))
        .into_generator()
        .into_root_schema_for::<Args>();
    let description = schema.remove("description");
    let description = description
        .as_ref()
        .and_then(Value::as_str)
        .unwrap_or_default();
    (unwrapped(description), schema.to_value())
}

/// Makes it the object schema that every provider demands, and adds the reason if the tool asks.
pub(crate) fn complete(schema: &mut Value, asks: bool) {
    if !schema.is_object() {
        *schema = json!({});
    }
    schema["type"] = "object".into();
    if !schema["properties"].is_object() {
        schema["properties"] = json!({});
    }
    if asks && schema["properties"].get(REASON).is_none() {
        schema["properties"][REASON] = json!({ "type": "string", "description": ABOUT_THE_REASON });
    }
}

/// The arguments without the reason, unless `own`, the tool's own schema, has such a parameter.
pub fn without_reason(mut arguments: Map<String, Value>, own: &Value) -> Map<String, Value> {
    let parameter = own["properties"].get(REASON);
    if parameter.is_none_or(|it| it["description"] == ABOUT_THE_REASON) {
        arguments.shift_remove(REASON);
    }
    arguments
}

/// Every character costs context, and some providers refuse type arrays.
fn simplify(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = choices.as_mut_slice() {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            for (key, value) in only {
                schema.entry(key).or_insert(value);
            }
        }
    }
    for key in ["type", "enum"] {
        if let Some(Value::Array(values)) = schema.get_mut(key) {
            values.retain(|value| !value.is_null() && (key == "enum" || value != "null"));
            if let ("type", [only]) = (key, values.as_slice()) {
                let only = only.clone();
                schema.insert(key.into(), only);
            }
        }
    }
    schema.retain(|key, value| match key.as_str() {
        "title" | "format" => false,
        "default" => !(value.is_null() || *value == false || *value == "" || *value == json!([])),
        "minimum" => *value != 0,
        _ => true,
    });
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = unwrapped(description);
    }
}

fn unwrapped(doc_comment: &str) -> String {
    doc_comment.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An unknown parameter is an error: ignoring `append: true` would overwrite a file.
pub(crate) fn parse<Args: DeserializeOwned>(
    tool: &str,
    schema: &Value,
    arguments: &Value,
) -> Result<Args, ToolError> {
    let mut arguments = arguments.clone();
    drop_nulls(&mut arguments, schema);
    let mut unknown = Vec::new();
    // A wrapper or an `Option` on the way is spelled `?`.
    let mut note_unknown =
        |path: serde_ignored::Path<'_>| unknown.push(path.to_string().replace("?.", ""));
    let parsed = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
        arguments,
        &mut note_unknown,
    ));
    unknown.retain(|name| name != REASON);
    let problem = match (parsed, unknown.first()) {
        (_, Some(name)) => format!("there is no parameter `{name}`"),
        (Ok(args), None) => return Ok(args),
        (Err(error), None) if error.path().iter().next().is_none() => {
            error.into_inner().to_string()
        }
        (Err(error), None) => format!("`{}`: {}", error.path(), error.inner()),
    };
    Err(ToolError::invalid(format!(
        "Bad arguments for {tool}: {problem}. {}",
        parameters(schema)
    )))
}

/// Models write `null` for an optional parameter that they do not mean to give.
fn drop_nulls(arguments: &mut Value, schema: &Value) {
    if let Value::Object(map) = arguments {
        map.retain(|name, value| !value.is_null() || is_required(schema, name));
    }
}

fn is_required(schema: &Value, name: &str) -> bool {
    let required = schema["required"].as_array();
    required.is_some_and(|all| all.iter().any(|one| one == name))
}

fn parameters(schema: &Value) -> String {
    let names: Vec<String> = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys)
        .map(|name| {
            if is_required(schema, name) {
                format!("{name} (required)")
            } else {
                name.clone()
            }
        })
        .collect();
    if names.is_empty() {
        return "It takes no parameters.".into();
    }
    format!("It takes: {}.", names.join(", "))
}
