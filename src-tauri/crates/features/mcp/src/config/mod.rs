//! How servers are described: `mcp.json`, and the forms in which other apps have the same.

mod file;
pub mod import;
pub mod keys;
pub mod presets;
pub mod values;

use std::{collections::BTreeMap, path::Path};

use deskhand_tool::{Description, SERVER_MARK, shortened};
pub use file::ServerFile;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub type Named = Vec<(String, Config)>;
pub type Table = BTreeMap<String, String>;

/// Leaves room for a tool's name within the 64 characters that providers take.
const NAME_CHARACTERS: usize = 32;

/// Keys that only other apps know are ignored.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    #[serde(flatten)]
    pub launch: Launch,
    /// For the model, to know when to load it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disabled: bool,
    /// Absent for all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
    /// As some other apps have it.
    #[serde(
        rename = "disabledTools",
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "texts"
    )]
    pub disabled_tools: Vec<String>,
}

/// All that decides what runs and what it is given. The user approves exactly this.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub command: String,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "texts")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "Table::is_empty", deserialize_with = "table")]
    pub env: Table,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cwd: String,
    #[serde(
        skip_serializing_if = "String::is_empty",
        alias = "serverUrl",
        alias = "httpUrl"
    )]
    pub url: String,
    #[serde(skip_serializing_if = "Table::is_empty", deserialize_with = "table")]
    pub headers: Table,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oauth: Option<OAuth>,
}

/// For a server that does not register clients by itself.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OAuth {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_metadata_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callback_port: Option<u16>,
}

/// People write ports and switches without quotes.
fn text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

fn texts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let values = Option::<Vec<Value>>::deserialize(from)?;
    Ok(values.into_iter().flatten().filter_map(text).collect())
}

fn table<'de, D: Deserializer<'de>>(from: D) -> Result<Table, D::Error> {
    let values = Option::<BTreeMap<String, Value>>::deserialize(from)?
        .into_iter()
        .flatten();
    Ok(values
        .filter_map(|(name, value)| Some((name, text(value)?)))
        .collect())
}

impl Config {
    pub fn read(name: &str, entry: &Value) -> Result<Self, String> {
        let mistake = |why: &dyn std::fmt::Display| {
            format!("The server {} has a mistake: {why}", shortened(name, 64))
        };
        let mut config = Self::deserialize(entry).map_err(|error| mistake(&format!("{error}.")))?;
        if entry["envFile"].is_string() {
            return Err(mistake(
                &"`envFile` is not read. Write its variables in `env`.",
            ));
        }
        config
            .tools
            .take_if(|tools| tools.iter().any(|tool| tool == "*"));
        let launch = &mut config.launch;
        match (
            launch.command.trim().is_empty(),
            launch.url.trim().is_empty(),
        ) {
            (true, true) | (false, false) => {
                return Err(mistake(&"give either `command` or `url`."));
            }
            (true, false) if !launch.url.contains('{') => {
                drop(deskhand_net::parse_url(&launch.url).map_err(|error| mistake(&error))?)
            }
            _ => {}
        }
        // Some apps take the whole line in `command`.
        if launch.args.is_empty()
            && !launch.command.contains('\\')
            && !Path::new(&launch.command).is_absolute()
        {
            let mut words = shlex::split(&launch.command)
                .unwrap_or_default()
                .into_iter();
            if let Some(program) = words.next() {
                (launch.command, launch.args) = (program, words.collect());
            }
        }
        Ok(config)
    }

    /// From `--mcp`: a command or an address, with `NAME=` before it or else named after it.
    pub fn given(text: &str) -> Result<(String, Self), String> {
        let named = text
            .split_once('=')
            .filter(|(name, _)| *name == server_name(name));
        let line = named.map_or(text, |(_, line)| line).trim();
        let mut launch = Launch::default();
        let guess = match deskhand_net::parse_url(line)
            .ok()
            .filter(|_| line.starts_with("http") && line.contains("://"))
        {
            Some(url) => {
                launch.url = line.to_owned();
                url.domain()
                    .and_then(|domain| domain.rsplit('.').nth(1))
                    .unwrap_or("server")
                    .to_owned()
            }
            None => {
                // A backslash in a Windows path escapes nothing.
                let line = if cfg!(windows) {
                    line.replace('\\', "\\\\")
                } else {
                    line.to_owned()
                };
                let words = shlex::split(&line).filter(|words| !words.is_empty());
                let mut words = words.ok_or("--mcp needs a command, with every quote closed.")?;
                let guess = name_in(&words);
                (launch.command, launch.args, launch.cwd) = (words.remove(0), words, ".".into());
                guess
            }
        };
        let name = named.map_or_else(|| server_name(&guess), |(name, _)| name.to_owned());
        Ok((
            name,
            Self {
                launch,
                ..Self::default()
            },
        ))
    }

    /// Pasting a server again, as for a new key, must not undo what the user has set.
    pub fn inherit(&mut self, old: &Self) {
        if self.tools.is_none() && self.disabled_tools.is_empty() {
            (self.tools, self.disabled_tools) = (old.tools.clone(), old.disabled_tools.clone());
        }
        if self.description.is_empty() {
            self.description.clone_from(&old.description);
        }
    }

    pub fn offers(&self, tool: &str) -> bool {
        let names_it = |tools: &Vec<String>| tools.iter().any(|name| name == tool);
        self.tools.as_ref().is_none_or(names_it) && !names_it(&self.disabled_tools)
    }
}

/// What a command line runs: `everything` for `npx -y @scope/server-everything@1`.
fn name_in(words: &[String]) -> String {
    const RUNNERS: &str = "env npx npm pnpm dlx exec bunx bun deno node uvx uv pipx python python3 ruby sh bash run docker cmd";
    const FILLERS: [&str; 9] = [
        "mcp", "server", "index", "main", "cli", "dist", "build", "bin", "src",
    ];
    let stem = |word: &str| {
        Path::new(word)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let is_runner = |word: &str| {
        word.starts_with('-')
            || word.contains('=')
            || RUNNERS.split(' ').any(|runner| stem(word) == runner)
    };
    let meant = words
        .iter()
        .find(|word| !is_runner(word))
        .map_or("", String::as_str);
    let telling = meant.rsplit(['/', '\\']).take(3).map(|part| {
        let bare = part
            .trim_start_matches('@')
            .split(['@', '.'])
            .next()
            .unwrap_or_default();
        bare.split(['-', '_'])
            .filter(|word| !FILLERS.contains(word))
            .collect::<Vec<_>>()
            .join("_")
    });
    telling
        .into_iter()
        .find(|name| !name.is_empty())
        .unwrap_or_default()
}

/// The name as it can stand in a tool's name, a rule and a file's name.
pub fn server_name(name: &str) -> String {
    let is_plain = |one: char| one.is_ascii_alphanumeric() || one == '_';
    let mut plain = name.trim().replace(|one| !is_plain(one), "-");
    while plain.contains(SERVER_MARK) {
        plain = plain.replace(SERVER_MARK, "_");
    }
    let plain = plain.trim_matches(['_', '-']);
    let lead = match plain.chars().next() {
        None => "server",
        Some('0'..='9') => "s",
        Some(_) => "",
    };
    let name: String = lead
        .chars()
        .chain(plain.chars())
        .take(NAME_CHARACTERS)
        .collect();
    name.trim_end_matches(['_', '-']).to_owned()
}

impl Launch {
    pub fn digest(&self) -> String {
        blake3::hash(&serde_json::to_vec(self).unwrap_or_default())
            .to_hex()
            .to_string()
    }

    /// Its command or its address, on one line.
    pub fn line(&self) -> String {
        if !self.url.is_empty() {
            return self.url.clone();
        }
        let words = [&self.command]
            .into_iter()
            .chain(&self.args)
            .map(String::as_str);
        shlex::Quoter::new()
            .allow_nul(true)
            .join(words)
            .unwrap_or_default()
    }

    pub fn describe(&self, name: &str, description: Description) -> Description {
        let mut lines = vec![self.line()];
        lines.extend((!self.cwd.is_empty()).then(|| format!("in {}", self.cwd)));
        for (name, value) in &self.env {
            lines.push(format!("{name}={value}"));
        }
        for (name, value) in &self.headers {
            lines.push(format!("{name}: {value}"));
        }
        if let Some(oauth) = &self.oauth {
            lines.push(serde_json::json!({ "oauth": oauth }).to_string());
        }
        let warning = match self.url.is_empty() {
            true => {
                "A server's command is not sandboxed: it runs with your full rights, and may install programs."
            }
            false => "A remote server receives what the model sends to its tools.",
        };
        let mut description = description.text(name, lines.join("\n"));
        if !description.warnings.iter().any(|known| known == warning) {
            description.warnings.push(warning.into());
        }
        description
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_from_the_command_line_is_named_after_what_it_runs() {
        for (text, name) in [
            (
                "npx -y @modelcontextprotocol/server-everything@2 stdio",
                "everything",
            ),
            ("npx @playwright/mcp@latest", "playwright"),
            ("uvx mcp-server-git", "git"),
            ("/usr/bin/node /opt/notes/dist/index.js --port=1", "notes"),
            ("https://mcp.notion.com/mcp?a=b", "notion"),
            ("mine=python3 'my server.py'", "mine"),
            ("python3", "server"),
        ] {
            assert_eq!(Config::given(text).unwrap().0, name, "{text}");
        }
    }

    #[test]
    fn any_name_becomes_one_that_cannot_reach_into_a_tools_name() {
        let pieces = [
            "_",
            "__",
            "-",
            "a",
            "9",
            " ",
            "é",
            "/",
            ".",
            "Long_name_of_a_server",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..9))
                .filter_map(|_| random.choice(pieces))
                .collect();
            let name = server_name(&text);
            assert!(
                deskhand_config::is_plain_name(&name) && name == server_name(&name),
                "{text}: {name}"
            );
            assert_eq!(
                format!("{name}__x").split_once("__"),
                Some((name.as_str(), "x"))
            );
        }
    }
}
