//! The names that scripts and routines are written against. More may come; none may go.

use serde_json::{Value, json};

use crate::home;

/// Under each `[group]`, a tool a line with its parameters. Only those with a `*` may be required,
/// `=` lists values, and `a.b` is a field of the items of `a`.
const TOOLS: &str = include_str!("interface.txt");

const SHARED_OPTIONS: &str = "-m --base-url --workspace --mcp --allow --deny --auto";
const COMMANDS: [(&str, &str); 18] = [
    (
        "run",
        "--json --chat -i --agent -t --max-steps --planning-interval --instructions --output-schema --context-window",
    ),
    ("tools", "--json"),
    ("call", "--json"),
    ("mcp", ""),
    ("chats list", "--json"),
    ("chats show", ""),
    ("chats export", ""),
    ("chats import", ""),
    ("chats delete", ""),
    ("undo", ""),
    ("routine save", "--chat --param"),
    ("routine run", "--param"),
    ("routine list", ""),
    ("routine show", ""),
    ("routine schedule", ""),
    ("rules", ""),
    ("models", ""),
    ("doctor", ""),
];

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn faults(schema: &Value, parameters: &[&str]) -> Vec<String> {
    let (mut faults, mut starred) = (Vec::new(), Vec::new());
    for parameter in parameters {
        let (name, values) = parameter.split_once('=').unwrap_or((parameter, ""));
        starred.extend(name.strip_suffix('*').map(Value::from));
        let path = name
            .trim_end_matches('*')
            .replace('.', "/items/properties/");
        let Some(found) = schema.pointer(&format!("/properties/{path}")) else {
            faults.push(format!("lacks {name}"));
            continue;
        };
        let values = values.split_terminator(',');
        let missing = values.filter(|value| !items(&found["enum"]).contains(&json!(value)));
        faults.extend(missing.map(|value| format!("lacks {name}={value}")));
    }
    let required = items(&schema["required"]).iter();
    faults.extend(
        required
            .filter(|it| !starred.contains(it))
            .map(|it| format!("requires {it}")),
    );
    faults
}

#[test]
fn every_fixed_tool_has_its_group_parameters_and_values() {
    let tools = home().deskhand(&["tools", "--json"]).exits(0).json();
    let (mut group, mut found) = ("", Vec::new());
    for line in TOOLS.lines().filter(|line| !line.is_empty()) {
        let words: Vec<&str> = line.split(' ').collect();
        if line.starts_with('[') {
            group = line.trim_matches(['[', ']']);
            continue;
        }
        let is_it = |tool: &&Value| tool["name"] == words[0] && tool["group"] == group;
        let faults = match items(&tools).iter().find(is_it) {
            Some(tool) => faults(&tool["input_schema"], &words[1..]),
            None => vec![format!("is not in {group}")],
        };
        found.extend(faults.iter().map(|fault| format!("{} {fault}", words[0])));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_fixed_command_has_its_own_and_the_shared_options() {
    let home = home();
    for (command, options) in COMMANDS {
        let args: Vec<&str> = command.split(' ').chain(["--help"]).collect();
        let help = home.deskhand(&args).exits(0).stdout;
        let heads = help
            .lines()
            .filter(|line| line.trim_start().starts_with('-'));
        let listed: Vec<&str> = heads
            .flat_map(|line| line.split([' ', ',']).filter(|it| !it.is_empty()).take(2))
            .collect();
        for option in options.split_whitespace().chain(SHARED_OPTIONS.split(' ')) {
            assert!(listed.contains(&option), "{command} lacks {option}: {help}");
        }
    }
}
