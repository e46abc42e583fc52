//! Well-known servers. Versions are pinned, so that what the user approved is what runs.

use super::{Config, Launch};

pub struct Preset {
    pub id: &'static str,
    pub name: &'static str,
    pub about: &'static str,
    /// An address, or a package for npx and its arguments.
    launch: &'static str,
    env: &'static [(&'static str, &'static str)],
    pub key: Option<Key>,
}

pub struct Key {
    pub what: &'static str,
    /// The server's own variable for it, which stands in for the secret if it is set.
    pub variable: &'static str,
}

const fn key(what: &'static str, variable: &'static str) -> Option<Key> {
    Some(Key { what, variable })
}

pub const PRESETS: [Preset; 10] = [
    Preset {
        id: "github",
        name: "GitHub",
        about: "Repositories, issues and pull requests",
        launch: "https://api.githubcopilot.com/mcp/",
        env: &[],
        key: key("a personal access token", "GITHUB_PERSONAL_ACCESS_TOKEN"),
    },
    Preset {
        id: "notion",
        name: "Notion",
        about: "Pages and databases",
        launch: "https://mcp.notion.com/mcp",
        env: &[],
        key: None,
    },
    Preset {
        id: "slack",
        name: "Slack",
        about: "Channels and messages, through a community server",
        launch: "slack-mcp-server@1.3.0 --transport stdio",
        env: &[],
        key: key("a user token, xoxp-…", "SLACK_MCP_XOXP_TOKEN"),
    },
    Preset {
        id: "tavily",
        name: "Tavily",
        about: "Web search and extraction",
        launch: "tavily-mcp@0.2.22",
        env: &[],
        key: key("an API key", "TAVILY_API_KEY"),
    },
    Preset {
        id: "brave",
        name: "Brave Search",
        about: "Web, news and image search",
        launch: "@brave/brave-search-mcp-server@2.1.4 --transport stdio",
        env: &[],
        key: key("an API key", "BRAVE_API_KEY"),
    },
    Preset {
        id: "huggingface",
        name: "Hugging Face",
        about: "Models, datasets and papers",
        launch: "https://huggingface.co/mcp",
        env: &[],
        key: key("an access token", "HF_TOKEN"),
    },
    Preset {
        id: "memory",
        name: "Memory",
        about: "A knowledge graph in a local file",
        launch: "@modelcontextprotocol/server-memory@2026.8.31",
        env: &[("MEMORY_FILE_PATH", "${userHome}/.mcp-memory.jsonl")],
        key: None,
    },
    Preset {
        id: "sequential-thinking",
        name: "Sequential thinking",
        about: "Working through a problem in steps",
        launch: "@modelcontextprotocol/server-sequential-thinking@2026.8.31",
        env: &[],
        key: None,
    },
    Preset {
        id: "charts",
        name: "Charts",
        about: "Many kinds of chart, drawn by AntV's online service",
        launch: "@antv/mcp-server-chart@0.9.10",
        env: &[],
        key: None,
    },
    Preset {
        id: "playwright",
        name: "Playwright",
        about: "A headless browser of its own",
        launch: "@playwright/mcp@0.0.86 --headless",
        env: &[],
        key: None,
    },
];

impl Preset {
    /// `key` is what stands for the key: a secret's name, or a variable's.
    pub fn config(&self, key: &str) -> Config {
        let mut launch = Launch::default();
        if self.launch.starts_with("https:") {
            launch.url = self.launch.into();
            if self.key.is_some() {
                launch.headers = [("Authorization".into(), format!("Bearer {key}"))].into();
            }
        } else {
            launch.command = "npx".into();
            launch.args = ["-y"]
                .into_iter()
                .chain(self.launch.split(' '))
                .map(String::from)
                .collect();
            let key = self.key.as_ref().map(|own| (own.variable, key));
            let env = self.env.iter().copied().chain(key);
            launch.env = env
                .map(|(name, value)| (name.into(), value.into()))
                .collect();
        }
        Config {
            launch,
            description: self.about.into(),
            ..Config::default()
        }
    }
}
