//! The generated reference, man pages and completions. `UPDATE_REFERENCE=1` rewrites the reference.

use std::{env, fs, path::Path};

use deskhand_kit::programs::Ran;
use serde_json::Value;

use crate::{home, read};

const TOOLS_HEAD: &str = "# Tool reference

Generated from the registry, in the words that the model reads; see
[Contributing](../contributing.md#generated-files). A parameter marked \\* is required. Any tool that asks
also takes `description`: the reason to show in the dialog.
";

fn is_current(page: &str, generated: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/reference");
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(folder.join(page), generated).unwrap();
    }
    assert!(
        fs::read_to_string(folder.join(page)).unwrap() == generated,
        "{page} is out of date: run `UPDATE_REFERENCE=1 cargo test --workspace --test cli manual`"
    );
}

/// Markdown would take `<name>` for a tag, and a bar for the end of a cell.
fn words(text: &Value) -> String {
    let text = text.as_str().unwrap_or_default().replace('\n', " ");
    let parts = text.split('`').enumerate().map(|(at, part)| match at % 2 {
        0 => part.replace('<', "&lt;").replace('*', "\\*"),
        _ => part.into(),
    });
    Vec::from_iter(parts).join("`").replace('|', "\\|")
}

fn kind(schema: &Value) -> String {
    let either = |all: &[Value], each: fn(&Value) -> String| Vec::from_iter(all.iter().map(each));
    if let Some(values) = schema["enum"].as_array() {
        return either(values, |it| format!("`{}`", words(it))).join(", ");
    }
    if let Some(forms) = schema["anyOf"].as_array() {
        return either(forms, kind).join(" or ");
    }
    match &schema["type"] {
        Value::String(name) if name == "array" => format!("list of {}", kind(&schema["items"])),
        Value::String(name) => name.clone(),
        Value::Array(names) => either(names, words).join(" or "),
        _ => "any".into(),
    }
}

fn rows(schema: &Value, above: &str) -> String {
    let mut text = String::new();
    for (name, parameter) in schema["properties"].as_object().into_iter().flatten() {
        if name == "description" && above.is_empty() && !is_required(schema, name) {
            continue;
        }
        let mark = if is_required(schema, name) { "\\*" } else { "" };
        let (kind, meaning) = (kind(parameter), words(&parameter["description"]));
        text += &format!("| `{above}{name}`{mark} | {kind} | {meaning} |\n");
        text += &rows(parameter, &format!("{above}{name}."));
        text += &rows(&parameter["items"], &format!("{above}{name}[]."));
    }
    text
}

fn is_required(schema: &Value, name: &str) -> bool {
    let required = schema["required"].as_array();
    required.is_some_and(|names| names.contains(&name.into()))
}

#[test]
fn the_tool_reference_is_current() {
    let tools = home().deskhand(&["tools", "--json"]).exits(0).json();
    let mut page = TOOLS_HEAD.to_owned();
    for group in (tools.as_array().unwrap()).chunk_by(|a, b| a["group"] == b["group"]) {
        page += &format!("\n## {}\n", words(&group[0]["group"]));
        for tool in group {
            let (name, about) = (words(&tool["name"]), words(&tool["description"]));
            page += &format!("\n### `{name}`\n\n{about}\n");
            let rows = rows(&tool["input_schema"], "");
            if !rows.is_empty() {
                page += &format!("\n| Parameter | Type | Meaning |\n|---|---|---|\n{rows}");
            }
        }
    }
    is_current("tools.md", &page);
}

#[test]
fn the_command_reference_is_current_and_each_command_has_a_man_page() {
    let home = home();
    home.deskhand(&["manual", "out"]).exits(0);
    let page = read(&home, "out/commands.md").unwrap();
    is_current("commands.md", &page);
    assert!(!page.contains("|  |"), "an option has no help");

    for section in page.split("\n#").skip(1) {
        let command = section.split('`').nth(1).unwrap().split(' ');
        let names = command.take_while(|word| word.starts_with(char::is_lowercase));
        let name = Vec::from_iter(names).join("-");
        let about = section.lines().nth(2).unwrap_or_default();
        assert!(about.ends_with('.'), "{name} has no help");
        let man = read(&home, &format!("out/man1/{name}.1"));
        assert!(man.is_some_and(|man| man.contains(".SH NAME")), "{name}");
    }
    home.deskhand(&["manual", "out/commands.md"])
        .exits(1)
        .saying("commands.md");
}

#[test]
fn bash_completes_commands_and_options() {
    let home = home();
    let script = home.deskhand(&["completions", "bash"]).exits(0).stdout;
    crate::put(&home, "completions", script);
    let completed = |before: &str, word: &str| {
        let ask = format!(
            "source completions; COMP_WORDS=(deskhand {before} {word}); COMP_CWORD=2
            _deskhand deskhand {word} {before}; echo ${{COMPREPLY[*]}}"
        );
        Ran::of(home.command("bash").args(["-c", &ask])).stdout
    };
    assert_eq!(completed("routine", "sa"), "save\n");
    assert_eq!(completed("run", "--all"), "--allow\n");
}
