//! Servers as people paste them, and as other apps keep them.

use std::path::{Path, PathBuf};

use deskhand_config::read_text;
use directories::BaseDirs;
use serde_json::{Map, Value};

use super::{Config, Named, name_in, server_name};

pub struct App {
    pub id: &'static str,
    pub name: &'static str,
    folder: fn(&BaseDirs) -> &Path,
    files: &'static [&'static str],
}

pub const APPS: [App; 3] = [
    App {
        id: "claude",
        name: "Claude Desktop",
        folder: BaseDirs::config_dir,
        files: &["Claude/claude_desktop_config.json"],
    },
    App {
        id: "cursor",
        name: "Cursor",
        folder: BaseDirs::home_dir,
        files: &[".cursor/mcp.json"],
    },
    App {
        id: "vscode",
        name: "VS Code",
        folder: BaseDirs::config_dir,
        files: &["Code/User/mcp.json", "Code/User/settings.json"],
    },
];

impl App {
    /// Also gives what is wrong with those that cannot be used.
    pub fn servers(&self) -> Result<(Named, Vec<String>), String> {
        let base = BaseDirs::new().ok_or("Your home folder cannot be found. Set HOME.")?;
        let folder = (self.folder)(&base);
        let files: Vec<PathBuf> = self.files.iter().map(|file| folder.join(file)).collect();
        for file in files.iter().filter(|file| file.exists()) {
            let mistake = |why| format!("{} has a mistake: {why}", file.display());
            if let Some(entries) = listed(&parse(&read_text(file)?).map_err(mistake)?) {
                return Ok(configs(entries));
            }
        }
        let places: Vec<String> = files
            .iter()
            .map(|file| file.display().to_string())
            .collect();
        Err(format!(
            "{} has no MCP servers in {}.",
            self.name,
            places.join(" or ")
        ))
    }
}

/// JSON with comments and trailing commas, as editors allow. Null for nothing at all.
pub fn parse(text: &str) -> Result<Value, String> {
    // The parser recurses.
    let depth = |depth: usize, byte: u8| match byte {
        b'[' | b'{' => (depth < 128).then_some(depth + 1),
        b']' | b'}' => Some(depth.saturating_sub(1)),
        _ => Some(depth),
    };
    text.bytes()
        .try_fold(0, depth)
        .ok_or("it is nested more than 128 deep.")?;
    jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| format!("{error}."))
}

fn listed(document: &Value) -> Option<&Map<String, Value>> {
    let places = ["/mcpServers", "/servers", "/mcp/servers"];
    places.into_iter().find_map(|place| {
        document
            .pointer(place)?
            .as_object()
            .filter(|all| !all.is_empty())
    })
}

/// The servers that can be used, and what is wrong with the others.
pub(super) fn configs(entries: &Map<String, Value>) -> (Named, Vec<String>) {
    let (mut servers, mut problems) = (Named::new(), Vec::new());
    for (written, entry) in entries {
        let name = server_name(written);
        let has_its_name = |(other, _): &(String, _)| other.eq_ignore_ascii_case(&name);
        match Config::read(written, entry) {
            Ok(_) if servers.iter().any(has_its_name) => {
                problems.push(format!("Two servers go by the name {name}. Rename one."));
            }
            Ok(config) => servers.push((name, config)),
            Err(problem) => problems.push(problem),
        }
    }
    (servers, problems)
}

/// A whole file, or only the part that a server's page shows: one entry, with or without its name.
pub fn pasted(text: &str) -> Result<Named, String> {
    let text = text.trim_start_matches('\u{FEFF}').trim();
    let text = if text.starts_with('"') {
        format!("{{{text}\n}}")
    } else {
        text.to_owned()
    };
    let document = parse(&text).map_err(|why| format!("This is not JSON: {why}"))?;
    if document["command"].is_string() || document["url"].is_string() {
        let config = Config::read("that you gave", &document)?;
        let words = [config.launch.command.clone()]
            .into_iter()
            .chain(config.launch.args.clone());
        let name = match config.launch.url.as_str() {
            "" => server_name(&name_in(&words.collect::<Vec<_>>())),
            url => Config::given(url)?.0,
        };
        return Ok(vec![(name, config)]);
    }
    let is_entry = |entry: &Value| entry.as_object().is_some_and(|keys| !keys.is_empty());
    let bare = || {
        document
            .as_object()
            .filter(|all| !all.is_empty() && all.values().all(is_entry))
    };
    let (servers, problems) = configs(listed(&document).or_else(bare).ok_or(
        r#"There is no server in this. It should look like {"mcpServers": {"NAME": {"command": …}}}."#,
    )?);
    problems.into_iter().next().map_or(Ok(servers), Err)
}
