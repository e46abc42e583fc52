//! Arguments for a tool that no test knows by name, made from what it declares.

use deskhand_protocol::{Kind, ToolInfo};
use serde_json::{Map, Value, json};

/// What a denied call must neither read nor send, at `~/private/secret`.
pub const PRIVATE: &str = "~/private/secret";

/// Its required arguments. They aim it at `site`, at [`PRIVATE`] if it only reads, and else at the
/// workspace's file `new`.
pub fn arguments(tool: &ToolInfo, site: &str) -> Value {
    fn value(tool: &ToolInfo, site: &str, schema: &Value, path: &[String]) -> Value {
        let required = schema["required"].as_array().into_iter().flatten();
        let part = |name: &str| {
            let path = [path, &[name.to_owned()]].concat();
            let value = value(tool, site, &schema["properties"][name], &path);
            (name.to_owned(), value)
        };
        match (schema["type"].as_str(), tool.kind(path)) {
            _ if schema["enum"].is_array() => schema["enum"][0].clone(),
            (Some("object"), _) => {
                Map::from_iter(required.flat_map(Value::as_str).map(part)).into()
            }
            (Some("array"), _) => json!([value(tool, site, &schema["items"], path)]),
            (Some("boolean"), _) => true.into(),
            (Some("integer" | "number"), _) => 1.into(),
            (_, Some(Kind::Url)) => site.into(),
            (_, Some(Kind::Secret)) => "sample-key-4711".into(),
            (_, Some(Kind::Path)) if tool.read_only => PRIVATE.into(),
            (_, Some(Kind::Path | Kind::Destination)) => "new".into(),
            _ => "x".into(),
        }
    }
    value(tool, site, &tool.input_schema, &[])
}
