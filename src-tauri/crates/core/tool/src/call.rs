use serde_json::Value;

use crate::ToolError;

#[derive(Debug, Clone)]
pub struct Call {
    /// Unique within the chat.
    pub id: String,
    pub tool: String,
    /// A JSON object, or why the caller's text is none.
    pub(crate) arguments: Result<Value, ToolError>,
}

impl Call {
    pub fn new(id: impl Into<String>, tool: impl Into<String>, arguments: Value) -> Self {
        let arguments = match arguments {
            Value::Null => Ok(Value::Object(Default::default())),
            Value::Object(_) => Ok(arguments),
            _ => Err(ToolError::invalid(
                "The arguments must be a JSON object, as in {\"name\": \"value\"}.",
            )),
        };
        Self {
            id: id.into(),
            tool: tool.into(),
            arguments,
        }
    }

    /// From arguments as a model or a person wrote them. None at all mean `{}`.
    pub fn from_text(id: impl Into<String>, tool: impl Into<String>, arguments: &str) -> Self {
        let text = if arguments.trim().is_empty() {
            "{}"
        } else {
            arguments
        };
        match serde_json::from_str(text) {
            Ok(arguments) => Self::new(id, tool, arguments),
            Err(error) if error.to_string().contains("recursion limit") => {
                let why = format!(
                    "The arguments reach the nesting limit of {}. Put such data in a file, or pass it as text.",
                    crate::limits::DATA_NESTING
                );
                Self::refused(id, tool, ToolError::over_limit(why))
            }
            Err(error) => Self::refused(
                id,
                tool,
                ToolError::invalid(format!(
                    "The arguments are not valid JSON ({error}). Send the call again with one JSON object."
                )),
            ),
        }
    }

    /// Nothing if they are not valid.
    pub fn given(&self) -> Option<&serde_json::Map<String, Value>> {
        self.arguments.as_ref().ok()?.as_object()
    }

    /// A call that is only recorded, with this as its result.
    pub fn refused(id: impl Into<String>, tool: impl Into<String>, why: ToolError) -> Self {
        Self {
            arguments: Err(why),
            ..Self::new(id, tool, Value::Null)
        }
    }
}
