//! What the chat's shell remembers.
//!
//! `shell.bash` gets a file as its input that holds two texts: what was set earlier, and the
//! command. It appends its variables as they were at the start, and at the end its variables,
//! folder, names of functions and aliases, and their definitions. Every field ends in a NUL.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{Read, Seek},
    path::PathBuf,
};

use deskhand_tool::size;

use crate::limits;

/// One line, so that bash counts the command's own lines in its messages.
pub(crate) fn script() -> String {
    include_str!("shell.bash")
        .lines()
        .collect::<Vec<_>>()
        .join(" ")
}

/// Variables that bash changes by itself.
const RESTLESS: &str = "_ PWD OLDPWD SHLVL RANDOM SRANDOM SECONDS LINENO EPOCHSECONDS \
    EPOCHREALTIME PIPESTATUS FUNCNAME DIRSTACK HISTCMD SHELLOPTS GROUPS IFS OPTIND COLUMNS LINES";

/// Written by a sandboxed command, so never trusted: it runs only after the dialog has shown it.
#[derive(Default, Clone)]
pub(crate) struct ShellState {
    pub folder: Option<PathBuf>,
    /// Shell text that restores the variables, functions and aliases.
    pub earlier: String,
    /// Programs would see other variables than Deskhand gives them, such as another `PATH`.
    changes_environment: bool,
    defined_names: Vec<String>,
}

impl ShellState {
    /// Whether running `name` without this shell does just what it would do in it.
    pub fn leaves_alone(&self, name: &str) -> bool {
        !self.changes_environment && !self.defined_names.iter().any(|defined| defined == name)
    }

    /// Takes over what the shell appended to its input. Returns a note if that was too much.
    pub fn update(&mut self, mut input: File) -> Option<String> {
        const MOST: u64 = limits::COMMAND_OUTPUT_IN_MEMORY as u64;
        let mut bytes = Vec::new();
        input.rewind().ok()?;
        input.take(MOST).read_to_end(&mut bytes).ok()?;
        if bytes.len() as u64 == MOST {
            let most = size(MOST);
            return Some(format!(
                "The shell's folder and variables were not kept: with the command they exceed {most}."
            ));
        }
        *self = Self::parse(&String::from_utf8_lossy(&bytes))?;
        None
    }

    /// Nothing if the shell did not get to its end, as after `exec`.
    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split('\0').skip(2);
        let (before, after) = (variables(&mut fields)?, variables(&mut fields)?);
        let (folder, names, definitions) = (fields.next()?, fields.next()?, fields.next()?);
        fields.next()?;
        let mut state = Self {
            folder: Some(folder.strip_suffix('\n')?.into()),
            defined_names: names.lines().map(String::from).collect(),
            ..Self::default()
        };
        for name in before.keys().filter(|name| !after.contains_key(*name)) {
            state.earlier += &format!("unset {name}\n");
            state.changes_environment = true;
        }
        for (name, declaration) in &after {
            if before.get(name) != Some(declaration) {
                let flags = declaration.split(' ').nth(1).unwrap_or_default();
                state.changes_environment |= flags.contains('x') || before.contains_key(name);
                state.earlier += declaration;
            }
        }
        state.earlier += definitions;
        Some(state)
    }
}

fn variables<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<BTreeMap<&'a str, &'a str>> {
    let mut variables = BTreeMap::new();
    loop {
        let name = fields.next()?;
        if name.is_empty() {
            return Some(variables);
        }
        let declaration = fields.next()?;
        let own = name.starts_with("BASH") || name.starts_with("__deskhand");
        if !own && !RESTLESS.split(' ').any(|restless| restless == name) {
            variables.insert(name, declaration);
        }
    }
}
