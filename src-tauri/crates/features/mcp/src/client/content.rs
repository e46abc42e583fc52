//! From a server's result to ours.

use base64::{Engine, engine::general_purpose::STANDARD};
use deskhand_tool::{Output, Picture, shortened, size};
use serde_json::Value;

use crate::limits;

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[derive(Default)]
pub struct Content {
    lines: Vec<String>,
    pictures: Vec<Picture>,
}

impl Content {
    pub fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    pub fn block(&mut self, block: &Value) {
        match text(&block["type"]) {
            "text" => self.line(text(&block["text"]).into()),
            "image" | "audio" => self.bytes(&block["data"], &block["mimeType"]),
            "resource" => self.resource(&block["resource"]),
            "resource_link" => self.listed(block, "uri"),
            other => self.line(format!(
                "[Content of the kind `{}` is left out.]",
                shortened(other, 40)
            )),
        }
    }

    pub fn resource(&mut self, resource: &Value) {
        self.line(format!("[{}]", text(&resource["uri"])));
        match resource["text"].as_str() {
            Some(text) => self.line(text.into()),
            None => self.bytes(&resource["blob"], &resource["mimeType"]),
        }
    }

    pub fn list(&mut self, entries: &[Value], key: &str) {
        entries.iter().for_each(|entry| self.listed(entry, key));
    }

    /// One line for an entry of a list, which begins with its `key`.
    fn listed(&mut self, entry: &Value, key: &str) {
        let argument = |one: &Value| {
            format!(
                "{}{}",
                text(&one["name"]),
                if one["required"] == true { "" } else { "?" }
            )
        };
        let arguments: Vec<String> = items(&entry["arguments"]).iter().map(argument).collect();
        let arguments = if arguments.is_empty() {
            String::new()
        } else {
            format!("({})", arguments.join(", "))
        };
        let about = ["description", "title", "name"]
            .iter()
            .find_map(|key| entry[key].as_str());
        self.line(format!(
            "{}{arguments}: {}",
            text(&entry[key]),
            shortened(about.unwrap_or_default(), 300)
        ));
    }

    fn bytes(&mut self, base64: &Value, media_type: &Value) {
        let compact: String = text(base64).split_whitespace().collect();
        let (bytes, media_type) = (
            STANDARD.decode(compact).unwrap_or_default(),
            shortened(text(media_type), 60),
        );
        let left_out = format!("[{} of {media_type} is left out", size(bytes.len() as u64));
        if media_type.starts_with("text/")
            || media_type.ends_with("json")
            || media_type.ends_with("xml")
        {
            self.line(String::from_utf8_lossy(&bytes).into_owned());
        } else if !media_type.starts_with("image/")
            || self.pictures.len() >= limits::PICTURES_IN_A_REQUEST / 2
        {
            self.line(format!("{left_out}.]"));
        } else {
            match Picture::from_file(bytes) {
                Ok(picture) => self.pictures.push(picture),
                Err(error) => self.line(format!("{left_out}: {error}]")),
            }
        }
    }

    /// For scripts, the data is the structured result, or else the text if that is JSON.
    pub fn into_output(self, summary: String, structured: Value) -> Output {
        let text = match (self.lines.join("\n"), &structured) {
            (text, Value::Null) => text,
            (text, structured) if text.trim().is_empty() => structured.to_string(),
            (text, _) => text,
        };
        let data = if structured.is_null() {
            serde_json::from_str(&text).unwrap_or_default()
        } else {
            structured
        };
        Output {
            pictures: self.pictures,
            ..Output::new(summary, text).data(data)
        }
    }
}
