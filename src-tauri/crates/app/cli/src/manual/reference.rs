//! The commands as one Markdown page. Unlike `--help`, it gives an inherited option only once.

use clap::{Arg, Command};

const HEAD: &str = "# Command reference

Generated from the programs; see [Contributing](../contributing.md#generated-files). A command also takes
the options of those above it. [The command line](../cli.md) has examples and the environment.
";

pub fn page(programs: &[Command]) -> String {
    let sections = programs.iter().map(|program| section(program, &[]));
    HEAD.to_owned() + &sections.collect::<String>()
}

fn section(command: &Command, above: &[&str]) -> String {
    let path = [above, &[command.get_name()]].concat();
    let operands = command.get_positionals().map(operand);
    let words: Vec<String> = path.iter().map(|&it| it.into()).chain(operands).collect();
    let level = "#".repeat(path.len() + 1);
    let mut text = format!("\n{level} `{}`\n", words.join(" "));
    for words in [command.get_about(), command.get_after_help()]
        .iter()
        .flatten()
    {
        text += &format!("\n{}.\n", words.to_string().trim_end_matches('.'));
    }
    let rows: String = command.get_arguments().filter_map(row).collect();
    if !rows.is_empty() {
        text += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    let below = command.get_subcommands().filter(|it| !it.is_hide_set());
    text + &below.map(|it| section(it, &path)).collect::<String>()
}

fn value_name(arg: &Arg) -> String {
    let name = arg.get_value_names().and_then(|names| names.first());
    name.map_or_else(|| arg.get_id().as_str().to_uppercase(), ToString::to_string)
}

fn operand(arg: &Arg) -> String {
    let repeats = matches!(arg.get_action(), clap::ArgAction::Append);
    let name = value_name(arg) + if repeats { "…" } else { "" };
    match arg.is_required_set() {
        true => name,
        false => format!("[{name}]"),
    }
}

/// `None` for an operand of which there is no more to say than its name.
fn row(arg: &Arg) -> Option<String> {
    let takes_value = arg.get_action().takes_values();
    let flags = [
        arg.get_short().map(|short| format!("-{short}")),
        arg.get_long().map(|long| format!("--{long}")),
    ];
    let flags = Vec::from_iter(flags.into_iter().flatten()).join(", ");
    let value = match takes_value {
        true => value_name(arg),
        false => String::new(),
    };

    let mut meaning = Vec::from_iter(arg.get_help().map(ToString::to_string));
    let values = arg.get_possible_values();
    if takes_value && !values.is_empty() {
        let values = values.iter().map(|it| format!("`{}`", it.get_name()));
        meaning.push(format!("One of {}", Vec::from_iter(values).join(", ")));
    }
    if let [default] = arg.get_default_values() {
        meaning.push(format!("Default: `{}`", default.display()));
    }
    let cells = [
        format!("`{}`", format!("{flags} {value}").trim()),
        meaning.join(". "),
    ];
    let cells = cells.map(|cell| cell.replace('|', "\\|")).join(" | ");
    (!meaning.is_empty() || !arg.is_positional()).then(|| format!("| {cells} |\n"))
}
