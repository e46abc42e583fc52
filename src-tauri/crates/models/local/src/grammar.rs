//! What the model may write: any text, but after `<tool_call>` only a call that fits a schema.
//!
//! llama.cpp's converter from schemas knows only JSON, while the best small models write their
//! calls as tags, and it lives in a library that would double the time of the build.

use std::fmt::Write;

use deskhand_protocol::ToolInfo;
use serde_json::Value;

use deskhand_agent::signature::{Parameter, Shape, bare, parameters};

/// Blanks and digits are bounded, because a small model can go on with them for ever. A surrogate
/// is allowed only in a pair, as a lone one is no text.
const JSON: &str = r#"
s ::= " "? | "\n" [ \t]{0,16}
hex ::= [0-9a-fA-F]
unicode ::= [0-9a-ce-fA-CE-F] hex{3} | [dD] [0-7] hex{2} | [dD] [89abAB] hex{2} "\\u" [dD] [c-fC-F] hex{2}
string ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" unicode))* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,17})
number ::= integer ("." [0-9]{1,17})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
object ::= "{" s (string ":" s any ("," s string ":" s any)* s)? "}"
any ::= string | number | boolean | null | object | "[" s (any ("," s any)* s)? "]"
"#;
const MOST_CALLS: usize = 8;

pub(crate) fn json_calls(tools: &[ToolInfo]) -> String {
    around_calls(tools, |tool| {
        let name = quoted(&Value::from(tool.name.as_str()).to_string());
        let arguments = match Shape::of(&tool.input_schema) {
            Shape::Record => record(&tool.input_schema),
            _ if tool.input_schema["properties"].is_object() => r#""{}""#.into(),
            _ => "object".into(),
        };
        format!(r#"{name} "," s "\"arguments\":" s {arguments}"#)
    }) + r#"call ::= s "{" s "\"name\":" s tool s "}" s "</tool_call>""#
        + "\n"
}

pub(crate) fn tagged_calls(tools: &[ToolInfo]) -> String {
    let tagged = |Parameter { name, schema, .. }: &Parameter<'_>| {
        format!(
            "{} {}",
            quoted(&format!("<parameter={name}>\n")),
            between_tags(schema)
        )
    };
    around_calls(tools, |tool| {
        let (required, optional) = split(&tool.input_schema, tagged);
        let name = quoted(&format!("{}>\n", tool.name));
        format!("{name} {} {}", required.join(" "), any_of(&optional, ""))
    }) + r#"call ::= "\n<function=" tool "</function>\n</tool_call>""#
        + "\n"
        + &text_until("raw", "</parameter>", r#""\n""#, false)
}

/// Nothing may follow the calls, so the model cannot invent their results.
fn around_calls(tools: &[ToolInfo], rule: impl Fn(&ToolInfo) -> String) -> String {
    let tools: Vec<String> = tools.iter().map(rule).collect();
    let more = MOST_CALLS - 1;
    format!(
        r#"root ::= prose0
calls ::= call (s "<tool_call>" call){{0,{more}}} s
tool ::= {}{JSON}{}"#,
        tools.join(" | "),
        text_until("prose", "<tool_call>", "calls", true)
    )
}

/// The rules for any text up to `tag`, and `then`. Rule N has seen N characters of the tag.
fn text_until(name: &str, tag: &str, then: &str, may_end: bool) -> String {
    let mut rules = String::new();
    for (seen, next) in tag.chars().enumerate() {
        let on = if seen + 1 == tag.len() {
            then.to_owned()
        } else {
            format!("{name}{}", seen + 1)
        };
        let again = if seen == 0 {
            String::new()
        } else {
            format!(r#" | "<" {name}1"#)
        };
        let end = if may_end { r#" | """# } else { "" };
        let _ = writeln!(
            rules,
            r#"{name}{seen} ::= "{next}" {on} | [^<{next}] {name}0{again}{end}"#
        );
    }
    rules
}

/// A value with its closing tag. Text stands there bare, and all else as JSON.
fn between_tags(schema: &Value) -> String {
    let closed = |value: String| format!(r#"({value}) "\n</parameter>\n""#);

    match Shape::of(schema) {
        Shape::Plain("string" | "any") => "raw0".into(),
        // Such models were trained on Python's spelling.
        Shape::Plain("boolean") => closed(r#"boolean | "True" | "False""#.into()),
        Shape::Exactly(values) => closed(either(values, |value| quoted(&bare(value)))),
        Shape::OneOf(choices) => either(choices, between_tags),
        _ => closed(json(schema)),
    }
}

fn json(schema: &Value) -> String {
    match Shape::of(schema) {
        Shape::Exactly(values) => either(values, |value| quoted(&value.to_string())),
        Shape::OneOf(choices) => either(choices, json),
        Shape::Record => record(schema),
        Shape::List(items) => format!(r#""[" s ({0} ("," s {0})* s)? "]""#, json(items)),
        Shape::Plain(kind) => kind.into(),
    }
}

fn record(schema: &Value) -> String {
    const COMMA: &str = r#" "," s "#;
    let (required, optional) = split(schema, |Parameter { name, schema, .. }| {
        format!(
            "{} s {}",
            quoted(&format!("{}:", Value::from(*name))),
            json(schema)
        )
    });
    let more = any_of(&optional, COMMA);
    let inside = match required[..] {
        [] => format!("(({}) {more})?", optional.join(" | ")),
        _ => format!("{} {more}", required.join(COMMA)),
    };
    format!(r#""{{" s {inside} s "}}""#)
}

/// The rules of the required parameters, and those of the others.
fn split(schema: &Value, rule: impl Fn(&Parameter<'_>) -> String) -> (Vec<String>, Vec<String>) {
    let all = parameters(schema);
    let those = |required| {
        all.iter()
            .filter(|one| one.required == required)
            .map(&rule)
            .collect()
    };
    (those(true), those(false))
}

/// In any order: with a fixed one, a model that wrote a later parameter would lose the earlier.
fn any_of(optional: &[String], before_each: &str) -> String {
    // llama.cpp refuses a whole grammar in which a large rule is repeated a large number of times.
    const LARGEST_BOUNDED: usize = 8000;
    let one = format!("({before_each}({}))", optional.join(" | "));
    match optional.len() {
        0 => String::new(),
        count if one.len() * count > LARGEST_BOUNDED => one + "*",
        count => format!("{one}{{0,{count}}}"),
    }
}

fn either(values: &[Value], rule: impl Fn(&Value) -> String) -> String {
    format!(
        "({})",
        values.iter().map(rule).collect::<Vec<_>>().join(" | ")
    )
}

fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' | '\0'..' ' => format!("\\x{:02X}", u32::from(character)),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
