//! The ways in which open models write a call.

use deskhand_protocol::{ToolCall, ToolInfo};
use serde_json::{Deserializer, Map, Value};

use crate::signature::bare;

/// Why there is no call at the start of some text.
#[derive(Debug, PartialEq)]
pub(super) enum Miss {
    Prose,
    /// It is too short to tell.
    Undecided,
    /// A call has begun and not ended.
    Unfinished,
}

/// What was read, and the text after it.
type Read<'a, T> = Result<(T, &'a str), Miss>;

const WRAPPERS: [(&str, &str); 7] = [
    ("<tool_call>", "</tool_call>"),
    ("<tool_calls>", "</tool_calls>"),
    ("<function_call>", "</function_call>"),
    ("<function_calls>", "</function_calls>"),
    ("[TOOL_REQUEST]", "[END_TOOL_REQUEST]"),
    ("[TOOL_CALLS]", ""),
    ("<|python_tag|>", ""),
];
const FIRST_KEYS: [&str; 9] = [
    "\"name\"",
    "\"tool\"",
    "\"tool_name\"",
    "\"tool_calls\"",
    "\"function\"",
    "\"type\"",
    "\"id\"",
    "\"arguments\"",
    "\"parameters\"",
];

/// The text after whichever of `starts` it begins with, and that one's index.
pub(super) fn after<'a>(text: &'a str, starts: &[&str]) -> Read<'a, usize> {
    let mut found = starts.iter().enumerate();
    match found.find_map(|(index, start)| Some((index, text.strip_prefix(start)?))) {
        Some(read) => Ok(read),
        None if starts.iter().any(|start| start.starts_with(text)) => Err(Miss::Undecided),
        None => Err(Miss::Prose),
    }
}

fn until<'a>(text: &'a str, end: &str) -> Read<'a, &'a str> {
    text.split_once(end).ok_or(Miss::Unfinished)
}

pub(super) struct Forms<'a> {
    pub tools: &'a [ToolInfo],
    pub loaded: &'a [ToolInfo],
    /// No more text will come.
    pub ended: bool,
}

impl Forms<'_> {
    /// Calls in tags, which can be nothing else.
    pub fn tagged<'a>(&self, text: &'a str) -> Read<'a, Vec<ToolCall>> {
        let (index, mut rest) = match after(text, &WRAPPERS.map(|(open, _)| open)) {
            Err(Miss::Prose) => return self.element(text),
            read => read?,
        };
        let close = WRAPPERS[index].1;
        let mut calls = Vec::new();
        loop {
            let (more, next) = match self.inside(rest.trim_start(), close) {
                Err(Miss::Undecided) => return Err(Miss::Unfinished),
                Err(Miss::Prose) if !calls.is_empty() => return Ok((calls, rest)),
                read => read?,
            };
            calls.extend(more);
            rest = next;
            match after(rest.trim_start(), &[close]) {
                Ok(_) if close.is_empty() => return Ok((calls, rest)),
                Ok((_, rest)) => return Ok((calls, rest)),
                // Some servers take the closing tag for a stop word, and leave it out.
                Err(Miss::Undecided) if self.ended && rest.trim().is_empty() => {
                    return Ok((calls, ""));
                }
                Err(Miss::Undecided) => return Err(Miss::Unfinished),
                Err(_) => {}
            }
        }
    }

    /// Bare JSON, or a fenced block. It might be an example, so it must name a tool on offer.
    pub fn untagged<'a>(&self, text: &'a str) -> Read<'a, Vec<ToolCall>> {
        let fences = ["```json", "```xml", "```tool_call", "```tool_code", "```\n"];
        let read = match after(text, &fences) {
            Ok((_, inside)) => self.fenced(inside.trim_start()),
            Err(Miss::Prose) => json_calls(text),
            Err(miss) => Err(miss),
        };
        let offered = |call: &ToolCall| self.offered(&call.tool).is_some();
        match read {
            Ok((calls, _)) if !calls.iter().all(offered) => Err(Miss::Prose),
            Err(Miss::Unfinished) => Err(Miss::Undecided),
            read => read,
        }
    }

    fn offered(&self, name: &str) -> Option<&ToolInfo> {
        let mut all = self.tools.iter().chain(self.loaded);
        all.find(|tool| tool.name == name)
    }

    fn fenced<'a>(&self, inside: &'a str) -> Read<'a, Vec<ToolCall>> {
        let (calls, rest) = match json_calls(inside) {
            Err(Miss::Prose) => self.tagged(inside)?,
            read => read?,
        };
        Ok((calls, after(rest.trim_start(), &["```"])?.1))
    }

    fn inside<'a>(&self, text: &'a str, close: &str) -> Read<'a, Vec<ToolCall>> {
        match text.chars().next() {
            None => Err(Miss::Undecided),
            Some('<') => self.element(text),
            Some('{' | '[') => match json(text) {
                Ok((value, rest)) => Ok((calls_in(&value, true).ok_or(Miss::Prose)?, rest)),
                Err(Miss::Prose) if !close.is_empty() => broken(text, close),
                Err(miss) => Err(miss),
            },
            Some(_) => self.named_first(text, close),
        }
    }

    /// `<function=NAME>` of Qwen and Llama, and `<invoke name="NAME">`.
    fn element<'a>(&self, text: &'a str) -> Read<'a, Vec<ToolCall>> {
        let (form, rest) = after(text, &["<function=", "<invoke name=\""])?;
        let (open, name_end, close) = [
            ("<parameter=", ">", "</function>"),
            ("<parameter name=\"", "\">", "</invoke>"),
        ][form];
        let (tool, rest) = name(rest)?;
        let mut rest = after(rest, &[name_end])?.1;
        let mut arguments = Map::new();
        loop {
            rest = rest.trim_start();
            rest = match after(rest, &[close, open, "{"]) {
                Ok((0, rest)) => return Ok((vec![call(tool, &arguments.into())], rest)),
                Ok((1, rest)) => {
                    let (key, rest) = until(rest, name_end)?;
                    let (value, rest) = until(rest, "</parameter>")?;
                    arguments.insert(key.to_owned(), self.typed(tool, key, value));
                    rest
                }
                Ok(_) => {
                    let (value, rest) = json(rest)?;
                    arguments.extend(value.as_object().cloned().unwrap_or_default());
                    rest
                }
                Err(Miss::Undecided) => return Err(Miss::Unfinished),
                Err(miss) => return Err(miss),
            };
        }
    }

    /// Mistral's `NAME[ARGS]{…}`, and GLM's name followed by keys and values.
    fn named_first<'a>(&self, text: &'a str, close: &str) -> Read<'a, Vec<ToolCall>> {
        let (tool, mut rest) = name(text)?;
        if close.is_empty() {
            let (arguments, rest) = json(after(rest, &["[ARGS]"])?.1)?;
            return Ok((vec![call(tool, &arguments)], rest));
        }
        let mut arguments = Map::new();
        while let (1, pair) = after(rest.trim_start(), &[close, "<arg_key>"])? {
            let (key, pair) = until(pair, "</arg_key>")?;
            let (value, next) = until(until(pair, "<arg_value>")?.1, "</arg_value>")?;
            arguments.insert(key.to_owned(), self.typed(tool, key, value));
            rest = next;
        }
        Ok((vec![call(tool, &arguments.into())], rest))
    }

    /// XML has only text, so the schema says whether `5` is a number.
    fn typed(&self, tool: &str, key: &str, value: &str) -> Value {
        let value = value.strip_prefix('\n').unwrap_or(value);
        let value = value.strip_suffix('\n').unwrap_or(value);
        let is_text = self.offered(tool).is_some_and(|tool| {
            let kind = &tool.input_schema["properties"][key]["type"];
            kind == "string" || kind[0] == "string"
        });
        match (is_text, value.trim()) {
            (true, _) => value.into(),
            (false, "True") => true.into(),
            (false, "False") => false.into(),
            (false, _) => serde_json::from_str(value).unwrap_or_else(|_| value.into()),
        }
    }
}

fn name(text: &str) -> Read<'_, &str> {
    match text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)) {
        None => Err(Miss::Undecided),
        Some(0) => Err(Miss::Prose),
        Some(end) => Ok(text.split_at(end)),
    }
}

fn json(text: &str) -> Read<'_, Value> {
    let mut values = Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(value)) => Ok((value, &text[values.byte_offset()..])),
        Some(Err(error)) if !error.is_eof() => Err(Miss::Prose),
        _ => Err(Miss::Unfinished),
    }
}

fn json_calls(text: &str) -> Read<'_, Vec<ToolCall>> {
    // Any other JSON is let through at once, so that it streams.
    let object = text.strip_prefix('[').map_or(text, str::trim_start);
    after(after(object, &["{"])?.1.trim_start(), &FIRST_KEYS)?;
    let (value, rest) = json(text)?;
    Ok((calls_in(&value, false).ok_or(Miss::Prose)?, rest))
}

fn calls_in(value: &Value, tagged: bool) -> Option<Vec<ToolCall>> {
    let one = |value: &Value| {
        let value = value
            .get("function")
            .filter(|inner| inner.is_object())
            .unwrap_or(value);
        let first = |keys: [&str; 4]| keys.into_iter().find_map(|key| value.get(key));
        let tool = first(["name", "tool", "tool_name", "function"])?.as_str()?;
        match first(["arguments", "parameters", "args", "input"]) {
            // With a description it declares the tool, and does not call it.
            _ if !tagged && value.get("description").is_some() => None,
            Some(arguments) => Some(call(tool, arguments)),
            None => tagged.then(|| call(tool, &Map::new().into())),
        }
    };
    match value.get("tool_calls").unwrap_or(value) {
        Value::Array(all) if !all.is_empty() => all.iter().map(one).collect(),
        value => Some(vec![one(value)?]),
    }
}

/// A whole call whose JSON is wrong. It fails with the reason, so that the model can mend it.
fn broken<'a>(text: &'a str, close: &str) -> Read<'a, Vec<ToolCall>> {
    let (inside, _) = until(text, close)?;
    let tool = inside
        .split_once("\"name\"")
        .and_then(|(_, rest)| rest.split('"').nth(1))
        .ok_or(Miss::Prose)?;
    // It starts as JSON and is none, so no tool can take it for its arguments.
    Ok((
        vec![call(tool, &inside.trim().into())],
        &text[inside.len()..],
    ))
}

fn call(tool: &str, arguments: &Value) -> ToolCall {
    ToolCall {
        id: String::new(),
        tool: tool.to_owned(),
        arguments: bare(arguments),
    }
}
