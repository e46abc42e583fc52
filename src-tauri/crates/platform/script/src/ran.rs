use deskhand_protocol::ImageRef;
use deskhand_tool::{Done, ErrorKind, Output, ToolError, counted};
use serde_json::{Value, json};

/// What came of a script.
#[derive(Default)]
pub struct Ran {
    pub log: String,
    /// The last value, as text and as JSON.
    pub shown: Option<String>,
    pub value: Value,
    pub error: Option<ToolError>,
    pub calls: usize,
    pub denied: usize,
    /// One of its actions failed, though it may have caught that.
    pub fell_short: bool,
    /// The latest pictures that its calls took.
    pub images: Vec<ImageRef>,
}

impl Ran {
    /// What it logged comes before an error too, as it tells how far the script got.
    pub fn into_output(self, summary: String) -> Output {
        let last = self
            .error
            .as_ref()
            .map(|error| error.message.clone())
            .or(self.shown);
        let mut text = match (self.log.as_str(), last) {
            ("", None) => "The script logged nothing, and ended without a value.".into(),
            (log, last) => format!("{log}{}", last.unwrap_or_default())
                .trim_end()
                .to_owned(),
        };
        if self.denied > 0 {
            text += &format!(
                "\n[Denied: {} of its {}.]",
                self.denied,
                counted(self.calls, "call")
            );
        }
        let mut data = json!({ "log": self.log, "value": self.value });
        if let Some(error) = &self.error {
            data["error"] = json!(error.kind);
        } else if self.denied > 0 {
            data["error"] = json!(ErrorKind::Denied);
        } else if self.fell_short {
            data["error"] = json!(ErrorKind::Failed);
            text += "\n[Not all of its actions succeeded.]";
        }
        Output {
            failed: self.error.is_some(),
            images: self.images,
            done: match self.denied > 0 || self.fell_short {
                true => Done::Refused,
                false => Done::Whole,
            },
            ..Output::new(summary, text).data(data)
        }
    }
}
